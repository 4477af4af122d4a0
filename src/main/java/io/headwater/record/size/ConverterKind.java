package io.headwater.record.size;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.record.schema.Sizes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** What a connector's config tells of a converter, and so of the size that it gives a key or a value. */
public enum ConverterKind {
    JSON,
    JSON_WITH_SCHEMA,
    AVRO,
    /** StringConverter. */
    TEXT,
    /** ByteArrayConverter. */
    BYTES,
    /** Another that embeds no schema. */
    OTHER,
    /** The worker's own, which a task cannot see. */
    UNKNOWN;

    /** Covers the id of a schema, which a registry's converter puts in front or in a header. */
    static final int SCHEMA_ID_BYTES = 64;

    /** A worker reads {@code schemas.enable} only beside the name of a converter. */
    static ConverterKind of(String converter, String schemasEnable) {
        boolean embeds = !schemasEnable.equalsIgnoreCase("false");
        if (converter.matches("(org\\.apache\\.kafka\\.connect\\.json\\.)?Json(Converter)?")) {
            return embeds ? JSON_WITH_SCHEMA : JSON;
        }
        if (converter.isEmpty() || (embeds && converter.matches(".*Json(Converter)?"))) {
            return UNKNOWN;
        }
        if (converter.matches("(org\\.apache\\.kafka\\.connect\\.storage\\.)?String(Converter)?")) {
            return TEXT;
        }
        if (converter.matches("(.*\\.)?ByteArray(Converter)?")) {
            return BYTES;
        }
        return converter.matches(".*Avro(Converter)?") ? AVRO : OTHER;
    }

    public boolean mayEmbedSchema() {
        return this == JSON_WITH_SCHEMA || this == UNKNOWN;
    }

    /** @param value a Struct, text, ready bytes, or null */
    SizeRange size(@Nullable Object value) {
        if (value instanceof String text) {
            return ofScalar(text, Schema.STRING_SCHEMA, text.getBytes(UTF_8).length);
        }
        if (value instanceof byte[] bytes) {
            return ofScalar(bytes, Schema.OPTIONAL_BYTES_SCHEMA, bytes.length);
        }
        if (!(value instanceof Struct struct)) {
            return SizeRange.exactly(0);
        }
        long schema = mayEmbedSchema() ? Sizes.ofEmbedding(struct.schema()) : 0;
        if (this == JSON || this == JSON_WITH_SCHEMA) {
            return SizeRange.exactly(Sizes.of(struct) + schema);
        }
        SizeRange binary = inAvro(struct);
        long most = this == AVRO ? binary.most() : Math.max(binary.most(), Sizes.of(struct) + schema);
        return new SizeRange(binary.least(), most + SCHEMA_ID_BYTES);
    }

    private SizeRange ofScalar(Object value, Schema schema, long plain) {
        long asJson = Sizes.of(value) + (mayEmbedSchema() ? Sizes.ofEmbedding(schema) : 0);
        return switch (this) {
            case TEXT, BYTES -> SizeRange.exactly(plain);
            case JSON, JSON_WITH_SCHEMA -> SizeRange.exactly(asJson);
            case AVRO -> new SizeRange(plain, plain + SCHEMA_ID_BYTES);
            case OTHER, UNKNOWN -> new SizeRange(plain, asJson + SCHEMA_ID_BYTES);
        };
    }

    /** The least is what every converter writes. The most has a union around each value. */
    private static SizeRange inAvro(@Nullable Object value) {
        SizeRange size = new SizeRange(0, 1);
        if (value instanceof Struct struct) {
            return struct.schema().fields().stream()
                    .map(field -> inAvro(struct.get(field)))
                    .reduce(size, SizeRange::plus);
        } else if (value instanceof List<?> list) {
            return list.stream()
                    .map(ConverterKind::inAvro)
                    .reduce(new SizeRange(0, 2L + SizeRange.ofVarint(list.size())), SizeRange::plus);
        } else if (value instanceof Map<?, ?> map) {
            return inAvro(new ArrayList<>(map.keySet())).plus(inAvro(new ArrayList<>(map.values())));
        } else if (value instanceof String text) {
            return inAvro(text.getBytes(UTF_8));
        } else if (value instanceof BigDecimal decimal) {
            return inAvro(decimal.unscaledValue().toByteArray());
        } else if (value instanceof byte[] bytes) {
            return size.plus(SizeRange.exactly(bytes.length).withLength());
        } else if (value instanceof Date date) {
            return inAvro(date.toInstant().toEpochMilli());
        } else if (value instanceof Long || value instanceof Integer) {
            return new SizeRange(1, 1L + SizeRange.ofVarint(((Number) value).longValue()));
        }
        return value == null ? size : new SizeRange(1, 1L + (value instanceof Double ? Double.BYTES : 1));
    }
}
