package io.headwater.record.schema;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * A Struct for values that were made to fit their fields. A plain one checks each as it is put, again when the Struct is put
 * into its parent, and again at each level above. What a transform puts is still checked.
 *
 * <p>The superclass has no fields, so an accessor that a later Kafka adds fails rather than gives null. {@link Struct#equals}
 * compares classes, so keys, which transforms compare and look up, are plain Structs.
 */
public final class TrustedStruct extends Struct {
    private static final Schema NO_FIELDS = Schemas.build(SchemaBuilder.struct());

    private final Schema schema;
    private final @Nullable Object[] values;

    public TrustedStruct(Schema schema) {
        super(NO_FIELDS);
        this.schema = schema;
        this.values = new Object[schema.fields().size()];
    }

    /** Sets a field without a check, unless assertions are on. */
    public TrustedStruct with(int index, @Nullable Object value) {
        assert fits(schema.fields().get(index), value);
        values[index] = value;
        return this;
    }

    public TrustedStruct with(String name, @Nullable Object value) {
        return value == null ? this : with(field(name).index(), value);
    }

    @Override
    public Struct put(Field field, @Nullable Object value) {
        ConnectSchema.validateValue(field.name(), field.schema(), value);
        return with(field.index(), value);
    }

    @Override
    public Struct put(String name, @Nullable Object value) {
        return put(field(name), value);
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public @Nullable Object get(Field field) {
        Object value = values[field.index()];
        return value == null ? field.schema().defaultValue() : value;
    }

    @Override
    public @Nullable Object get(String name) {
        return get(field(name));
    }

    @Override
    public @Nullable Object getWithoutDefault(String name) {
        return values[field(name).index()];
    }

    @Override
    public @Nullable Byte getInt8(String name) {
        return (Byte) typed(name, Schema.Type.INT8);
    }

    @Override
    public @Nullable Short getInt16(String name) {
        return (Short) typed(name, Schema.Type.INT16);
    }

    @Override
    public @Nullable Integer getInt32(String name) {
        return (Integer) typed(name, Schema.Type.INT32);
    }

    @Override
    public @Nullable Long getInt64(String name) {
        return (Long) typed(name, Schema.Type.INT64);
    }

    @Override
    public @Nullable Float getFloat32(String name) {
        return (Float) typed(name, Schema.Type.FLOAT32);
    }

    @Override
    public @Nullable Double getFloat64(String name) {
        return (Double) typed(name, Schema.Type.FLOAT64);
    }

    @Override
    public @Nullable Boolean getBoolean(String name) {
        return (Boolean) typed(name, Schema.Type.BOOLEAN);
    }

    @Override
    public @Nullable String getString(String name) {
        return (String) typed(name, Schema.Type.STRING);
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // As Struct does.
    public byte @Nullable [] getBytes(String name) {
        Object bytes = typed(name, Schema.Type.BYTES);
        return bytes instanceof ByteBuffer buffer ? buffer.array() : (byte[]) bytes;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> @Nullable List<T> getArray(String name) {
        return (List<T>) typed(name, Schema.Type.ARRAY);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <K, V> @Nullable Map<K, V> getMap(String name) {
        return (Map<K, V>) typed(name, Schema.Type.MAP);
    }

    @Override
    public @Nullable Struct getStruct(String name) {
        return (Struct) typed(name, Schema.Type.STRUCT);
    }

    @Override
    public void validate() {}

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TrustedStruct struct
                && schema.equals(struct.schema)
                && Arrays.deepEquals(values, struct.values);
    }

    @Override
    public int hashCode() {
        return Objects.hash(schema, Arrays.deepHashCode(values));
    }

    /** StringConverter writes this. */
    @Override
    public String toString() {
        return schema.fields().stream()
                .filter(field -> values[field.index()] != null)
                .map(field -> field.name() + "=" + values[field.index()])
                .collect(Collectors.joining(",", "Struct{", "}"));
    }

    private static boolean fits(Field field, @Nullable Object value) {
        ConnectSchema.validateValue(field.name(), field.schema(), value);
        return true;
    }

    private @Nullable Object typed(String name, Schema.Type type) {
        Field field = field(name);
        if (field.schema().type() != type) {
            throw new DataException("Field '" + name + "' is not of type " + type);
        }
        return values[field.index()];
    }

    private Field field(String name) {
        Field field = schema.field(name);
        if (field == null) {
            throw new DataException(name + " is not a valid field name");
        }
        return field;
    }
}
