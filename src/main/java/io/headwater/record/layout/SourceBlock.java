package io.headwater.record.layout;

import io.headwater.model.Dialect;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import io.headwater.record.schema.Schemas;
import io.headwater.record.schema.Sizes;
import io.headwater.record.schema.TrustedStruct;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** A record's {@code source}: as a Struct, as JSON, or as the headers of a flat row. */
public final class SourceBlock {
    private static final int SHARED = 7;

    final Schema schema;
    private final Field[] fields;
    private final String[] headerNames;
    private final String connector;
    private final String name;

    public SourceBlock(Dialect dialect, String name) {
        SchemaBuilder struct = SchemaBuilder.struct()
                .name("io.headwater." + dialect.connector() + ".Source")
                .field("connector", Schema.STRING_SCHEMA)
                .field("name", Schema.STRING_SCHEMA)
                .field("db", Schema.STRING_SCHEMA)
                .field("table", Schema.STRING_SCHEMA)
                .field("ts_ms", Schema.INT64_SCHEMA)
                .field("snapshot", Schema.BOOLEAN_SCHEMA)
                .field("tx_id", Schema.OPTIONAL_STRING_SCHEMA);
        for (Dialect.SourceField field : dialect.sourceFields()) {
            struct.field(
                    field.name(),
                    switch (field.type()) {
                        case TEXT, JSON -> Schema.OPTIONAL_STRING_SCHEMA;
                        case INTEGER -> Schema.OPTIONAL_INT64_SCHEMA;
                        case BOOLEAN -> Schema.OPTIONAL_BOOLEAN_SCHEMA;
                    });
        }
        schema = Schemas.build(struct);
        fields = schema.fields().toArray(Field[]::new);
        headerNames = Stream.of(fields)
                .map(field -> "headwater.source." + field.name())
                .toArray(String[]::new);
        this.connector = dialect.connector();
        this.name = name;
    }

    Struct struct(RecordContent content, JsonText json) {
        TrustedStruct struct = new TrustedStruct(schema);
        for (int i = 0; i < fields.length; i++) {
            Object value = typed(i, content, json);
            if (value != null) {
                struct.with(i, value);
            }
        }
        return struct;
    }

    /** A bound on the size of {@link #struct} in JSON. */
    long atMost(Struct struct) {
        long size = 0;
        for (int i = 0; i < fields.length; i++) {
            size += fields[i].name().length() + 4 + Sizes.atMost(struct.get(fields[i]));
        }
        return size;
    }

    void walk(RecordContent content, Visitor json) {
        json.beginObject();
        for (int i = 0; i < fields.length; i++) {
            json.field(fields[i].name());
            Tree.walk(value(i, content), json);
        }
        json.endObject();
    }

    /** All are text, which every header converter and every consumer reads alike. */
    public Headers headers(RecordContent content, JsonText json) {
        Headers headers = new ConnectHeaders().addString("headwater.op", content.op());
        for (int i = 0; i < fields.length; i++) {
            Object value = typed(i, content, json);
            if (value != null) {
                headers.addString(headerNames[i], value.toString());
            }
        }
        return headers;
    }

    private @Nullable Object typed(int index, RecordContent content, JsonText json) {
        Object value = value(index, content);
        return index >= SHARED && value instanceof Value nested ? json.text(nested) : value;
    }

    private @Nullable Object value(int index, RecordContent content) {
        Origin origin = content.origin();
        return switch (index) {
            case 0 -> connector;
            case 1 -> name;
            case 2 -> content.table().database();
            case 3 -> content.table().name();
            case 4 -> origin.commitMillis();
            case 5 -> content.op().equals(Operation.READ.code());
            case 6 -> origin.transaction();
            default -> index - SHARED < origin.extras().size() ? origin.extras().get(index - SHARED) : null;
        };
    }
}
