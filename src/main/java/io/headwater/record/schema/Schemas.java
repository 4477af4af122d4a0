package io.headwater.record.schema;

import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Builds the schemas that every row has. */
public final class Schemas {
    private Schemas() {}

    /**
     * Equal to what the builder itself gives. That wraps a Struct's fields in a view, which costs a converter two calls that
     * the JVM cannot inline, for each field of each record.
     */
    public static Schema build(SchemaBuilder builder) {
        Schema built = builder.build();
        return built.type() != Schema.Type.STRUCT
                ? built
                : new ConnectSchema(
                        built.type(),
                        built.isOptional(),
                        built.defaultValue(),
                        built.name(),
                        built.version(),
                        built.doc(),
                        built.parameters(),
                        built.fields().stream().toList(),
                        null,
                        null);
    }
}
