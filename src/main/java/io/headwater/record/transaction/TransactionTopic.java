package io.headwater.record.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.OpenTransaction;
import io.headwater.record.layout.JsonFormat;
import io.headwater.record.layout.Message;
import io.headwater.record.schema.HeapSizes;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/**
 * Writes the records of {@code <prefix>.transaction}, under Debezium's schemas.
 *
 * @param bytes whether values are ready JSON, as under {@code record.format=json}
 */
public record TransactionTopic(String topic, boolean bytes) {
    private static final Schema KEY = named("io.debezium.connector.common.TransactionMetadataKey")
            .field("id", Schema.STRING_SCHEMA)
            .build();
    private static final Schema TABLE = named("event.collection")
            .optional()
            .field("data_collection", Schema.STRING_SCHEMA)
            .field("event_count", Schema.INT64_SCHEMA)
            .build();
    private static final Schema VALUE = named("io.debezium.connector.common.TransactionMetadataValue")
            .field("status", Schema.STRING_SCHEMA)
            .field("id", Schema.STRING_SCHEMA)
            .field("event_count", Schema.OPTIONAL_INT64_SCHEMA)
            .field("data_collections", SchemaBuilder.array(TABLE).optional().build())
            .field("ts_ms", Schema.INT64_SCHEMA)
            .build();

    private static SchemaBuilder named(String name) {
        return SchemaBuilder.struct().name(name).version(1);
    }

    public Message begin(OpenTransaction transaction) {
        return message(transaction, value("BEGIN", transaction));
    }

    public Message end(OpenTransaction transaction) {
        List<Struct> tables = transaction.tables().stream()
                .map(counted -> new Struct(TABLE)
                        .put("data_collection", counted.table().qualifiedName())
                        .put("event_count", counted.rows()))
                .toList();
        return message(
                transaction,
                value("END", transaction).put("event_count", transaction.rows()).put("data_collections", tables));
    }

    private static Struct value(String status, OpenTransaction transaction) {
        return new Struct(VALUE)
                .put("status", status)
                .put("id", transaction.id())
                .put("ts_ms", transaction.commitMillis());
    }

    private Message message(OpenTransaction transaction, Struct value) {
        return new Message(
                topic,
                KEY,
                new Struct(KEY).put("id", transaction.id()),
                bytes ? Schema.OPTIONAL_BYTES_SCHEMA : VALUE,
                bytes ? JsonFormat.text(value).getBytes(UTF_8) : value,
                null,
                null,
                null,
                Message.BASE_HEAP_BYTES + HeapSizes.of(value),
                null);
    }
}
