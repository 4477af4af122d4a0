package io.headwater.record.schema;

import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Sizes of Connect values as JsonConverter writes them. */
public final class Sizes {
    private static final int LONGEST_ESCAPE = 6;
    private static final int LONGEST_NUMBER = 24;

    private Sizes() {}

    /** A bound that is cheap for a scalar, since it does not read text. */
    public static long atMost(@Nullable Object value) {
        if (value instanceof String text) {
            return (long) LONGEST_ESCAPE * text.length() + 4;
        }
        if (value instanceof Boolean) {
            return "false".length();
        }
        return value == null
                        || value instanceof Long
                        || value instanceof Double
                        || value instanceof Integer
                        || value instanceof Date
                ? LONGEST_NUMBER
                : of(value);
    }

    /** The size. That of a decimal, which has two spellings, may be a few bytes less. */
    public static long of(@Nullable Object value) {
        long size = 0;
        if (value instanceof String text) {
            for (int i = 0; i < text.length(); i++) {
                size += of(text.charAt(i));
            }
            return size + 2;
        } else if (value instanceof Struct struct) {
            for (Field field : struct.schema().fields()) {
                size += of(field.name()) + ":,".length() + of(struct.get(field));
            }
        } else if (value instanceof List<?> list) {
            size = list.stream().mapToLong(item -> of(item) + 1).sum();
        } else if (value instanceof Map<?, ?> map) {
            size = map.entrySet().stream()
                    .mapToLong(entry -> of(entry.getKey()) + of(entry.getValue()) + 2)
                    .sum();
        } else if (value instanceof byte[] bytes) {
            return 2 + (bytes.length + 2L) / 3 * 4;
        } else if (value instanceof BigDecimal decimal) {
            return Math.max(
                    decimal.toString().length(), of(decimal.unscaledValue().toByteArray()));
        } else {
            return String.valueOf(value instanceof Date date ? date.toInstant().toEpochMilli() : value)
                    .length();
        }
        // The closing bracket takes the place of the last comma.
        return Math.max(2, size + 1);
    }

    /** What embedding a schema adds to a record. */
    public static long ofEmbedding(Schema schema) {
        return "{'schema':,'payload':}".length() + ofSchema(schema);
    }

    static long ofSchema(Schema schema) {
        long size = "{'type':'','optional':}".length() + of(schema.isOptional());
        size += (schema.type() == Schema.Type.FLOAT64 ? "double" : schema.type().getName()).length();
        size += schema.name() == null ? 0 : ",'name':".length() + of(schema.name());
        size += schema.version() == null ? 0 : ",'version':".length() + of(schema.version());
        size += schema.defaultValue() == null ? 0 : ",'default':".length() + of(schema.defaultValue());
        size += schema.parameters() == null ? 0 : ",'parameters':".length() + of(schema.parameters());
        return size
                + switch (schema.type()) {
                    case STRUCT ->
                        ",'fields':[".length()
                                + schema.fields().stream()
                                        .mapToLong(field ->
                                                ",'field':,".length() + of(field.name()) + ofSchema(field.schema()))
                                        .sum();
                    case ARRAY -> ",'items':".length() + ofSchema(schema.valueSchema());
                    case MAP ->
                        ",'keys':,'values':".length() + ofSchema(schema.keySchema()) + ofSchema(schema.valueSchema());
                    default -> 0;
                };
    }

    private static int of(char c) {
        if (c < ' ' || Character.isSurrogate(c)) {
            return "\b\f\n\r\t".indexOf(c) >= 0 ? 2 : LONGEST_ESCAPE;
        }
        if (c < 0x80) {
            return c == '"' || c == '\\' ? 2 : 1;
        }
        return c < 0x800 ? 2 : 3;
    }
}
