package io.headwater.mongodb.layout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.mongodb.config.MongoLayoutConfig;
import io.headwater.mongodb.value.DriverJson;
import io.headwater.mongodb.value.JsonStyle;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.layout.PeerRecord;
import io.headwater.spi.optional.PeerRows;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The JSON records of MongoDB's own connector: the change event or its document, keyed by {@code documentKey}. */
public final class MongoLayout implements PeerLayout, PeerFormat, PeerRows {
    private static final ObjectMapper EVENTS = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** Also where JsonConverter has escaped the event's quotes. */
    private static final Pattern OPERATION = Pattern.compile("\"operationType\\\\?\": \\\\?\"(\\w+)");

    private final MongoLayoutConfig config;
    private final JsonStyle style;
    private final DriverJson json;
    private final MongoChangeEvents events;
    private final boolean documentOnly;
    private final boolean tombstones;

    public MongoLayout(HeadwaterConfig settings) {
        config = new MongoLayoutConfig(settings);
        style = JsonStyle.valueOf(config.formatter().name());
        json = new DriverJson(style, true);
        events = new MongoChangeEvents(
                config.is(MongoLayoutConfig.BEFORE), settings.updates() == HeadwaterConfig.Updates.CHANGES);
        documentOnly = config.is(MongoLayoutConfig.DOCUMENT_ONLY);
        tombstones = documentOnly && config.is(MongoLayoutConfig.TOMBSTONES);
    }

    @Override
    public PeerFormat format(Table table, String topic) {
        return this;
    }

    @Override
    public String keySpelling(Change change) {
        return json.writeKey(MongoChangeEvents.documentKey(change));
    }

    @Override
    public @Nullable String keySpelling(List<String> keyTexts, byte[] value) {
        boolean isRow = documentOnly
                || OPERATION
                        .matcher(new String(value, ISO_8859_1))
                        .results()
                        .limit(1)
                        .anyMatch(
                                found -> List.of("insert", "update", "replace").contains(found.group(1)));
        DriverJson keys = new DriverJson(style, true);
        return keyTexts.stream()
                .filter(text -> isRow && text.startsWith("{") && keys.couldWrite(text))
                .findFirst()
                .orElse(null);
    }

    @Override
    public void write(Change change, @Nullable String key, List<PeerRecord> records) {
        Value value = documentOnly ? change.after() : events.of(change, requireNonNull(key));
        if (value != null) {
            records.add(new PeerRecord(Schema.STRING_SCHEMA, key, Schema.STRING_SCHEMA, json.write(value)));
        } else if (tombstones && change.operation() == Operation.DELETE) {
            records.add(new PeerRecord(Schema.STRING_SCHEMA, key, null, null));
        }
    }

    @Override
    public boolean hasRecord(Change change) {
        return !documentOnly || change.after() != null || (tombstones && change.operation() == Operation.DELETE);
    }

    @Override
    public boolean replays() {
        return !documentOnly || tombstones;
    }

    @Override
    public boolean sendsTombstones() {
        return tombstones;
    }

    @Override
    public UnaryOperator<JsonNode> rowReader() {
        return documentOnly ? UnaryOperator.identity() : MongoLayout::fullDocument;
    }

    /** As text, which the audit compares exactly. A value that is no event stands for itself, and so differs. */
    private static JsonNode fullDocument(JsonNode value) {
        try {
            JsonNode document = EVENTS.readTree(value.asText()).path("fullDocument");
            return document.isObject() ? TextNode.valueOf(document.toString()) : NullNode.getInstance();
        } catch (JsonProcessingException noEvent) {
            return value;
        }
    }

    @Override
    public Map<String, String> variant() {
        return Map.of(
                MongoLayoutConfig.JSON, EnumValidator.spelling(config.formatter()),
                MongoLayoutConfig.DOCUMENT_ONLY, Boolean.toString(documentOnly));
    }
}
