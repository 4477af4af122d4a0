package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Table;
import io.headwater.record.layout.JsonFormat;
import io.headwater.record.layout.Message;
import io.headwater.record.schema.HeapSizes;
import io.headwater.record.schema.TopicSchema;
import io.headwater.spi.layout.LayoutName;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes the records of {@code <prefix>.status}. */
record StatusTopic(String topic, boolean typed, LayoutName layout) {
    /** Debezium's transforms for MongoDB take any key whose name ends in ".Key" for a row's, and fail on this one. */
    private static final Schema KEY_BESIDE_PEER =
            about("io.headwater.status.StatusKey").build();

    private static final Schema KEY = about("io.headwater.status.Key").build();
    private static final Schema VALUE = about("io.headwater.status.Status")
            .field("message", Schema.STRING_SCHEMA)
            .field("rows_done", Schema.OPTIONAL_INT64_SCHEMA)
            .field("rows_expected", Schema.OPTIONAL_INT64_SCHEMA)
            .field("ts_ms", Schema.INT64_SCHEMA)
            .build();

    private static SchemaBuilder about(String name) {
        return SchemaBuilder.struct()
                .name(name)
                .field("kind", Schema.STRING_SCHEMA)
                .field("split", Schema.STRING_SCHEMA)
                .field("db", Schema.OPTIONAL_STRING_SCHEMA)
                .field("table", Schema.OPTIONAL_STRING_SCHEMA);
    }

    Message write(Status status) {
        return write(status, null, null, 0);
    }

    Message schema(String topicOfSchema, Table table, TopicSchema.SchemaChange schemaChange) {
        Status status = new Status("schema", topicOfSchema, table, schemaChange.notice(), null, null);
        return write(status, topicOfSchema, schemaChange.offset(), schemaChange.heapBytes());
    }

    private Message write(
            Status status, @Nullable String topicOfSchema, @Nullable Map<String, ?> offset, long schemaHeapBytes) {
        Struct value = about(VALUE, status)
                .put("message", status.message())
                .put("rows_done", status.rowsDone())
                .put("rows_expected", status.rowsExpected())
                .put("ts_ms", System.currentTimeMillis());
        Schema key = layout == LayoutName.HEADWATER ? KEY : KEY_BESIDE_PEER;
        return new Message(
                topic,
                key,
                about(key, status),
                typed ? VALUE : Schema.OPTIONAL_BYTES_SCHEMA,
                typed ? value : JsonFormat.text(value).getBytes(UTF_8),
                null,
                topicOfSchema,
                offset,
                Message.BASE_HEAP_BYTES + HeapSizes.of(status.message()) + schemaHeapBytes,
                null);
    }

    private static Struct about(Schema schema, Status status) {
        Table table = status.table();
        return new Struct(schema)
                .put("kind", status.kind())
                .put("split", status.split())
                .put("db", table == null ? null : table.database())
                .put("table", table == null ? null : table.name());
    }
}
