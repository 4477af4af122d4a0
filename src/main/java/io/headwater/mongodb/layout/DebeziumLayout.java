package io.headwater.mongodb.layout;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Table;
import io.headwater.mongodb.config.MongoLayoutConfig;
import io.headwater.mongodb.value.DriverJson;
import io.headwater.mongodb.value.JsonStyle;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.PeerRows;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The records of Debezium's MongoDB connector: an envelope that holds documents as text, keyed by {@code _id} alone. */
public final class DebeziumLayout implements PeerLayout, PeerRows {
    private final MongoLayoutConfig config;
    private final DebeziumEnvelopes envelopes;

    public DebeziumLayout(HeadwaterConfig settings) {
        config = new MongoLayoutConfig(settings);
        envelopes = new DebeziumEnvelopes(config);
    }

    @Override
    public PeerFormat format(Table table, String topic) {
        boolean adjusts = config.is(MongoLayoutConfig.AVRO_NAMES);
        return envelopes.format(adjusts ? topic.replaceAll("^[\\d.]|-", "_") : topic);
    }

    @Override
    public boolean replays() {
        return true;
    }

    @Override
    public boolean sendsTombstones() {
        return config.is(MongoLayoutConfig.TOMBSTONES);
    }

    @Override
    public UnaryOperator<JsonNode> rowReader() {
        return value -> value.path("after");
    }

    @Override
    public Map<String, String> variant() {
        return Map.of(MongoLayoutConfig.AVRO_NAMES, Boolean.toString(config.is(MongoLayoutConfig.AVRO_NAMES)));
    }

    @Override
    public @Nullable String keySpelling(List<String> keyTexts, byte[] value) {
        DriverJson keys = new DriverJson(JsonStyle.RELAXED, false);
        return keyTexts.stream().filter(keys::couldWrite).findFirst().orElse(null);
    }
}
