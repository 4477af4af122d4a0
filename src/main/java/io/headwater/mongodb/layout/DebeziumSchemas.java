package io.headwater.mongodb.layout;

import io.headwater.record.schema.Schemas;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** The schemas of Debezium 3's MongoDB connector. A registry must find them equal to those that it already has. */
final class DebeziumSchemas {
    private static final Schema JSON =
            named(SchemaBuilder.string(), "io.debezium.data.Json").optional().build();

    private static final Schema SNAPSHOT = named(SchemaBuilder.string(), "io.debezium.data.Enum")
            .parameter("allowed", "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental")
            .defaultValue("false")
            .optional()
            .build();

    static final Schema TRUNCATED_ARRAY = named(
                    SchemaBuilder.struct(), "io.debezium.connector.mongodb.changestream.truncatedarray")
            .field("field", Schema.STRING_SCHEMA)
            .field("size", Schema.INT32_SCHEMA)
            .build();

    static final Schema UPDATE_DESCRIPTION = named(
                    SchemaBuilder.struct(), "io.debezium.connector.mongodb.changestream.updatedescription")
            .field(
                    "removedFields",
                    SchemaBuilder.array(Schema.STRING_SCHEMA).optional().build())
            .field("updatedFields", JSON)
            .field(
                    "truncatedArrays",
                    SchemaBuilder.array(TRUNCATED_ARRAY).optional().build())
            .optional()
            .build();

    static final Schema SOURCE = Schemas.build(named(SchemaBuilder.struct(), "io.debezium.connector.mongo.Source")
            .field("version", Schema.STRING_SCHEMA)
            .field("connector", Schema.STRING_SCHEMA)
            .field("name", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.INT64_SCHEMA)
            .field("snapshot", SNAPSHOT)
            .field("db", Schema.STRING_SCHEMA)
            .field("sequence", Schema.OPTIONAL_STRING_SCHEMA)
            .field("ts_us", Schema.OPTIONAL_INT64_SCHEMA)
            .field("ts_ns", Schema.OPTIONAL_INT64_SCHEMA)
            .field("collection", Schema.STRING_SCHEMA)
            .field("ord", Schema.INT32_SCHEMA)
            .field("lsid", Schema.OPTIONAL_STRING_SCHEMA)
            .field("txnNumber", Schema.OPTIONAL_INT64_SCHEMA)
            .field("wallTime", Schema.OPTIONAL_INT64_SCHEMA));

    static final Schema TRANSACTION = named(SchemaBuilder.struct(), "event.block")
            .field("id", Schema.STRING_SCHEMA)
            .field("total_order", Schema.INT64_SCHEMA)
            .field("data_collection_order", Schema.INT64_SCHEMA)
            .optional()
            .build();

    private DebeziumSchemas() {}

    static Schema key(String namespace) {
        return Schemas.build(SchemaBuilder.struct().name(namespace + ".Key").field("id", Schema.STRING_SCHEMA));
    }

    static Schema envelope(String namespace) {
        return Schemas.build(SchemaBuilder.struct()
                .name(namespace + ".Envelope")
                .field("before", JSON)
                .field("after", JSON)
                .field("updateDescription", UPDATE_DESCRIPTION)
                .field("source", SOURCE)
                .field("op", Schema.OPTIONAL_STRING_SCHEMA)
                .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
                .field("transaction", TRANSACTION));
    }

    private static SchemaBuilder named(SchemaBuilder schema, String name) {
        return schema.name(name).version(1);
    }
}
