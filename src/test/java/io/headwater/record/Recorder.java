package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.Message;
import io.headwater.spi.DatabaseType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.json.JsonConverter;

/** The record layer by itself: changes go in, and out comes what a consumer of JsonConverter's output would read. */
public final class Recorder {
    public static final Table TABLE = new Table("shop", "orders");
    public static final Map<String, String> JSON = Map.of(
            "record.format", "json", "value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");

    private static final JsonConverter PLAIN = converter(false);
    private static final JsonConverter WITH_SCHEMAS = converter(true);

    /** The offsets of the schema partitions. */
    public final Map<String, Map<String, ?>> stored = new HashMap<>();

    public final List<String> notices = new ArrayList<>();
    private final DatabaseType type;
    private final Map<String, String> properties = new HashMap<>(Map.of("topic.prefix", "p"));
    private RecordFactory records;

    public Recorder(DatabaseType type, Map<String, String> settings) {
        this.type = type;
        restart(settings);
    }

    /** For the database of {@link Documents}, with settings written as {@code name=value}. */
    static Recorder of(String... settings) {
        return new Recorder(new Documents(false), settings(settings));
    }

    static Map<String, String> settings(String... settings) {
        Map<String, String> map = new HashMap<>();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            map.putAll(setting.equals("record.format=json") ? JSON : Map.of(parts[0], parts[1]));
        }
        return map;
    }

    /** A new task, which knows only the stored offsets. */
    public void restart(Map<String, String> changed) {
        properties.putAll(changed);
        HeadwaterConfig settings = ConnectorConfigs.parse(type, properties);
        assertThat(new RecordConfig(settings).problems()).isEmpty();
        records = new RecordFactory(settings, type.dialect(), stored::get);
    }

    public RecordFactory records() {
        return records;
    }

    public Recorder sample(List<Value> rows) {
        records.prepare(TABLE, wanted -> rows);
        records.announce(TABLE).forEach(this::store);
        return this;
    }

    Recorder sample(String... rows) {
        return sample(Stream.of(rows).map(Documents::parse).toList());
    }

    /** The change's own records, after any schema notice has been stored. */
    public List<Message> write(Change change) {
        if (!records.isPrepared(change.table())) {
            records.prepare(change.table(), wanted -> change.after() == null ? List.of() : List.of(change.after()));
        }
        List<Message> messages = records.write(change);
        messages.stream().takeWhile(message -> message.topicOfSchema() != null).forEach(this::store);
        return messages.stream()
                .dropWhile(message -> message.topicOfSchema() != null)
                .toList();
    }

    public Message create(Value row) {
        return write(Documents.change(Operation.CREATE, null, row, null)).get(0);
    }

    Message create(String row) {
        return create(Documents.parse(row));
    }

    /** The {@code after} of a new row as JSON text, with single quotes and without the nulls of its Structs. */
    String after(String row) {
        return shown(value(create(row)).get("after"));
    }

    static String shown(JsonNode json) {
        return Recovery.withoutNulls(json).toString().replace("\\\"", "`").replace('"', '\'');
    }

    public static JsonNode value(Message message) {
        return Recovery.parse(bytes(message, false));
    }

    public static String key(Message message) {
        return new String(PLAIN.fromConnectData(message.topic(), message.keySchema(), message.key()), UTF_8);
    }

    public static byte[] bytes(Message message, boolean schemas) {
        return message.value() instanceof byte[] ready
                ? ready
                : (schemas ? WITH_SCHEMAS : PLAIN)
                        .fromConnectData(message.topic(), message.valueSchema(), message.value());
    }

    /** As a worker stores it: through JSON, which gives numbers back as Longs. */
    private void store(Message notice) {
        byte[] bytes = PLAIN.fromConnectData("offsets", null, notice.schemaOffset());
        Map<String, Object> offset = new HashMap<>();
        ((Map<?, ?>) PLAIN.toConnectData("offsets", bytes).value()).forEach((k, v) -> offset.put((String) k, v));
        stored.put(notice.topicOfSchema(), offset);
        notices.add(value(notice).get("message").asText());
    }

    private static JsonConverter converter(boolean schemas) {
        JsonConverter converter = new JsonConverter();
        converter.configure(Map.of("schemas.enable", schemas), false);
        return converter;
    }
}
