package io.headwater.record.schema;

import io.headwater.config.EnumValidator;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Date;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** What a column holds. Values are the nodes of a {@link Tree}. */
sealed interface FieldType {
    /** Names a sibling, as in {@code price__string}. */
    String label();

    /** The text that an offset holds, which {@link TypeOverrides#stored} reads. */
    default String spelling() {
        return label();
    }

    /** Its Connect schema, given that of the objects in it, if it has any. */
    SchemaBuilder schema(Supplier<SchemaBuilder> object);

    /** A scalar as Connect wants it, or null if this type cannot hold it exactly. */
    default @Nullable Object hold(Object scalar) {
        return null;
    }

    default boolean isTimestamp() {
        return this instanceof Timestamp || (this instanceof Native own && own.kind.form() == Special.Form.TIMESTAMP);
    }

    default boolean isNested() {
        return this == Basic.OBJECT || this instanceof ListOf || this instanceof MapOf;
    }

    /** The type inside any lists. */
    default FieldType innermost() {
        return this;
    }

    /** The type as it reads values under {@code schema.rounding}, which is not stored with it. */
    default FieldType rounded(RoundingMode rounding) {
        return this;
    }

    enum Basic implements FieldType {
        BOOLEAN,
        INT64,
        FLOAT64,
        STRING,
        /** The text of a number that float64 cannot carry through every converter: too long, NaN or infinite. */
        NUMBER,
        JSON,
        OBJECT,
        /** The type of null, {@code []} and <code>{}</code>, which no column has. */
        UNDECIDED;

        private static final long EXACT_IN_DOUBLE = 1L << 53;

        @Override
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            return switch (this) {
                case BOOLEAN -> SchemaBuilder.bool();
                case INT64 -> SchemaBuilder.int64();
                case FLOAT64 -> SchemaBuilder.float64();
                case STRING -> SchemaBuilder.string();
                case OBJECT -> object.get();
                default -> SchemaBuilder.string().parameter(TopicSchema.TYPE_PARAMETER, label());
            };
        }

        @Override
        public @Nullable Object hold(Object scalar) {
            return switch (this) {
                case STRING -> scalar instanceof String ? scalar : null;
                case INT64 -> scalar instanceof Long ? scalar : whole(scalar);
                case FLOAT64 -> scalar instanceof Double value && Double.isFinite(value) ? scalar : exact(scalar);
                case BOOLEAN -> scalar instanceof Boolean ? scalar : null;
                case NUMBER -> numberText(scalar);
                default -> null;
            };
        }

        private static @Nullable Long whole(Object scalar) {
            if (scalar instanceof DecimalNumber) {
                return (Long) Conversions.to(INT64, scalar);
            }
            return scalar instanceof Double value
                            && Math.abs(value) <= (double) EXACT_IN_DOUBLE
                            && Double.compare(value, (double) value.longValue()) == 0
                    ? value.longValue()
                    : null;
        }

        /** Past 2^53 even a double that equals the integer is printed with other digits. */
        private static @Nullable Double exact(Object scalar) {
            if (scalar instanceof DecimalNumber decimal) {
                return Conversions.float64(decimal, decimal.rounds());
            }
            return scalar instanceof Long value && value >= -EXACT_IN_DOUBLE && value <= EXACT_IN_DOUBLE
                    ? value.doubleValue()
                    : null;
        }

        private static @Nullable String numberText(Object scalar) {
            if (scalar instanceof Tree.Literal literal) {
                return literal.text();
            }
            return scalar instanceof Double value && !Double.isFinite(value) ? value.toString() : null;
        }
    }

    /** One of a database's own types. */
    record Native(Special.NativeType kind) implements FieldType {
        @Override
        public String label() {
            return kind.name();
        }

        @Override
        public String spelling() {
            return kind.name() + "/" + EnumValidator.spelling(kind.form());
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            SchemaBuilder schema = switch (kind.form()) {
                case TEXT, DECIMAL_TEXT -> SchemaBuilder.string();
                case BYTES -> SchemaBuilder.bytes();
                case TIMESTAMP -> org.apache.kafka.connect.data.Timestamp.builder();
            };
            return schema.parameter(TopicSchema.TYPE_PARAMETER, label());
        }

        @Override
        public @Nullable Object hold(Object scalar) {
            if (!(scalar instanceof Special special) || !kind.equals(special.kind())) {
                return null;
            }
            return kind.form() == Special.Form.TIMESTAMP
                    ? Date.from(Instant.ofEpochMilli((Long) special.typed()))
                    : special.typed();
        }
    }

    record ListOf(FieldType item) implements FieldType {
        @Override
        public String label() {
            return "list_" + item.label();
        }

        @Override
        public String spelling() {
            return "list(" + item.spelling() + ")";
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            return SchemaBuilder.array(Schemas.build(item.schema(object).optional()));
        }

        @Override
        public FieldType innermost() {
            return item.innermost();
        }

        @Override
        public FieldType rounded(RoundingMode rounding) {
            return new ListOf(item.rounded(rounding));
        }
    }

    /** Only a type override gives this type. */
    record MapOf(FieldType value) implements FieldType {
        @Override
        public String label() {
            return "map_" + value.label();
        }

        @Override
        public String spelling() {
            return "map(" + value.spelling() + ")";
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            return SchemaBuilder.map(
                    Schema.STRING_SCHEMA, value.schema(object).optional().build());
        }

        @Override
        public FieldType rounded(RoundingMode rounding) {
            return new MapOf(value.rounded(rounding));
        }
    }

    /** Only a type override or {@code schema.decimals} gives this type. */
    record Decimal(int precision, int scale, RoundingMode rounding) implements FieldType {
        @Override
        public String label() {
            return "decimal" + scale;
        }

        @Override
        public String spelling() {
            return "decimal(" + precision + "," + scale + ")";
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            return org.apache.kafka.connect.data.Decimal.builder(scale)
                    .parameter("connect.decimal.precision", Integer.toString(precision));
        }

        @Override
        public @Nullable Object hold(Object scalar) {
            boolean number =
                    scalar instanceof Number || scalar instanceof Tree.Literal || scalar instanceof DecimalNumber;
            return number ? Conversions.to(this, scalar) : null;
        }

        @Override
        public FieldType rounded(RoundingMode mode) {
            return new Decimal(precision, scale, mode);
        }
    }

    /** Only a type override gives this type. It reads a number as seconds or as milliseconds since 1970. */
    record Timestamp(boolean seconds) implements FieldType {
        @Override
        public String label() {
            return "timestamp";
        }

        @Override
        public String spelling() {
            return seconds ? "timestamp(s)" : "timestamp(ms)";
        }

        @Override
        public SchemaBuilder schema(Supplier<SchemaBuilder> object) {
            return org.apache.kafka.connect.data.Timestamp.builder();
        }

        @Override
        public @Nullable Object hold(Object scalar) {
            Long millis = Conversions.millis(scalar, seconds);
            return millis == null ? null : Date.from(Instant.ofEpochMilli(millis));
        }
    }
}
