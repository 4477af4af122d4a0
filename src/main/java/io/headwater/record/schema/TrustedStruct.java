package io.headwater.record.schema;

import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A Struct whose values were each checked as they were put. A plain one checks them all again when it is put into its
 * parent, and again at each level above. {@link Struct#equals} compares classes, so keys, which transforms compare and
 * look up, are plain Structs.
 */
public final class TrustedStruct extends Struct {
    public TrustedStruct(Schema schema) {
        super(schema);
    }

    /** A schema's fields without their names, from which {@link Struct#put} would build a message on every call. */
    public static Field[] fieldsOf(Schema schema) {
        return schema.fields().stream()
                .map(field -> new Field(null, field.index(), field.schema()))
                .toArray(Field[]::new);
    }

    /** Fills a field that is still empty, without that message. */
    public TrustedStruct with(String name, @Nullable Object value) {
        if (value != null) {
            Field field = schema().field(name);
            put(new Field(null, field.index(), field.schema()), value);
        }
        return this;
    }

    @Override
    public void validate() {}
}
