package io.headwater.neo4j.layout;

import static io.headwater.neo4j.layout.EntityEvents.text;

import io.headwater.model.Change;
import io.headwater.neo4j.layout.Neo4jLayoutConfig.KeyStrategy;
import io.headwater.neo4j.layout.Neo4jLayoutConfig.ValueStrategy;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.neo4j.value.RowStates;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerRecord;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** One record for each change. It is never a tombstone, which Neo4j's sink refuses. */
record ChangeEventFormat(EntityEvents events, KeyStrategy keyStrategy, ValueStrategy valueStrategy)
        implements PeerFormat {
    /** In place of the identifier of a change, for a row that a snapshot or a comparison sends. */
    private static final String READ = "snapshot";

    /** The rows come from the origin's event, since field rules are applied by {@link ShownProperties}. */
    @Override
    public void write(Change change, @Nullable String keySpelling, List<PeerRecord> records) {
        RowStates rows = (RowStates) change.origin().event();
        Neo4jEvent cause = rows == null ? null : rows.event();
        String id = cause == null ? READ : cause.id();
        long txId = cause == null ? -1 : cause.transaction().id();
        long seq = cause == null ? 0 : cause.seq();
        long millis = change.origin().commitMillis();
        SchemaAndValue event = rows == null ? events.deleteOf(Neo4jRow.elementId(change.identity())) : events.of(rows);

        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        fields.put("id", text(id));
        fields.put("txId", new SchemaAndValue(Schema.INT64_SCHEMA, txId));
        fields.put("seq", new SchemaAndValue(Schema.INT64_SCHEMA, seq));
        fields.put(
                "metadata",
                metadata(
                        cause == null
                                ? ofRead(millis)
                                : cause.details().get("metadata").asMap()));
        fields.put("event", event);
        SchemaAndValue whole = events.pool().struct(false, fields);

        SchemaAndValue key = key(whole, (Struct) event.value());
        SchemaAndValue value = valueStrategy == ValueStrategy.ENTITY_EVENT ? event : whole;
        Headers headers = new ConnectHeaders()
                .addString("neo4j.source.cdc.id", id)
                .addLong("neo4j.source.cdc.tx-id", txId)
                .addInt("neo4j.source.cdc.tx-seq", (int) seq);
        records.add(new PeerRecord(key.schema(), key.value(), value.schema(), value.value(), headers, millis));
    }

    private SchemaAndValue key(SchemaAndValue whole, Struct event) {
        return switch (keyStrategy) {
            case WHOLE_VALUE -> whole;
            case SKIP -> SchemaAndValue.NULL;
            case ELEMENT_ID -> text(event.getString("elementId"));
            case ENTITY_KEYS -> {
                Schema schema = event.schema().field("keys").schema();
                Object keys = event.get("keys");
                SchemaAndValue key = events.pool().struct(true, Map.of("keys", new SchemaAndValue(schema, keys)));
                boolean none = keys instanceof List<?> list
                        ? list.isEmpty()
                        : schema.fields().isEmpty();
                yield none ? new SchemaAndValue(key.schema(), null) : key;
            }
        };
    }

    /** What Neo4j's sink insists on. */
    private static Map<String, Object> ofRead(long millis) {
        Object time = Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC);
        return Map.of("connectionType", "bolt", "captureMode", "FULL", "txStartTime", time, "txCommitTime", time);
    }

    private SchemaAndValue metadata(Map<String, Object> reported) {
        Map<String, Object> rest = new HashMap<>(reported);
        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        for (String name : List.of("authenticatedUser", "executingUser")) {
            fields.put(name, text(Objects.toString(rest.remove(name), "")));
        }
        for (String name : List.of("connectionType", "connectionClient", "connectionServer")) {
            fields.put(name, new SchemaAndValue(Schema.OPTIONAL_STRING_SCHEMA, rest.remove(name)));
        }
        for (String name : List.of("serverId", "captureMode")) {
            fields.put(name, text(Objects.toString(rest.remove(name), "")));
        }
        for (String name : List.of("txStartTime", "txCommitTime")) {
            fields.put(name, events.values().time((TemporalAccessor) Objects.requireNonNull(rest.remove(name))));
        }
        fields.put("txMetadata", events.values().of(Objects.requireNonNullElse(rest.remove("txMetadata"), Map.of())));
        rest.remove("databaseName");
        new TreeMap<>(rest)
                .forEach((name, value) -> fields.put(name, events.values().of(value)));
        return events.pool().struct(false, fields);
    }
}
