package io.headwater.neo4j.layout;

import static java.time.format.DateTimeFormatter.ISO_DATE;
import static java.time.format.DateTimeFormatter.ISO_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_TIME;
import static java.util.Objects.requireNonNull;

import io.headwater.spi.layout.SchemaPool;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.types.IsoDuration;
import org.neo4j.driver.types.Point;

/** Values, as the driver's Java objects, in one of the two payload modes of Neo4j's connector. All are optional. */
record PayloadValues(boolean extended, SchemaPool pool) {
    private static final String NAMESPACE = "org.neo4j.connectors.kafka.";
    private static final Schema NULL =
            SchemaBuilder.struct().optional().name(NAMESPACE + "NULL").build();

    /** The types of scalars, in the order of their fields in the wrapper. */
    private enum ScalarType {
        B("LB", null, Schema.Type.BOOLEAN),
        I64("LI64", null, Schema.Type.INT64),
        F64("LF64", null, Schema.Type.FLOAT64),
        S("LS", null, Schema.Type.STRING),
        BA(null, null, Schema.Type.BYTES),
        TLD("LTLD", "LocalDate", Schema.Type.STRING),
        TLDT("LTLDT", "LocalDateTime", Schema.Type.STRING),
        TLT("LTLT", "LocalTime", Schema.Type.STRING),
        TZDT("LZDT", "ZonedDateTime", Schema.Type.STRING),
        TOT("LTOT", "OffsetTime", Schema.Type.STRING),
        TD("LTD", "Duration", Schema.Type.STRUCT),
        SP("LSP", "Point", Schema.Type.STRUCT);

        private final @Nullable String listField;
        private final @Nullable String compactName;
        private final Schema.Type type;

        ScalarType(@Nullable String listField, @Nullable String compactName, Schema.Type type) {
            this.listField = listField;
            this.compactName = compactName;
            this.type = type;
        }

        SchemaBuilder schema() {
            SchemaBuilder schema = SchemaBuilder.type(type);
            return switch (this) {
                case TD ->
                    schema.field("months", Schema.INT64_SCHEMA)
                            .field("days", Schema.INT64_SCHEMA)
                            .field("seconds", Schema.INT64_SCHEMA)
                            .field("nanoseconds", Schema.INT32_SCHEMA);
                case SP ->
                    schema.field("dimension", Schema.INT8_SCHEMA)
                            .field("srid", Schema.INT32_SCHEMA)
                            .field("x", Schema.FLOAT64_SCHEMA)
                            .field("y", Schema.FLOAT64_SCHEMA)
                            .field("z", Schema.OPTIONAL_FLOAT64_SCHEMA);
                default -> schema;
            };
        }

        SchemaBuilder named() {
            return compactName == null ? schema() : schema().name(NAMESPACE + compactName);
        }
    }

    private static final Map<ScalarType, Schema> COMPACT = Stream.of(ScalarType.values())
            .collect(Collectors.toMap(
                    type -> type, type -> type.named().optional().build()));
    private static final Schema COMPACT_TIME = ScalarType.TZDT.named().build();
    static final Schema WRAPPER = wrapper();

    private static Schema wrapper() {
        SchemaBuilder wrapper =
                SchemaBuilder.struct().name(NAMESPACE + "Neo4jPropertyType").field("type", Schema.STRING_SCHEMA);
        for (ScalarType type : ScalarType.values()) {
            wrapper.field(type.name(), type.schema().optional().build());
        }
        for (ScalarType type : ScalarType.values()) {
            if (type.listField != null) {
                SchemaBuilder item =
                        type.type == Schema.Type.STRUCT ? type.schema().optional() : type.schema();
                wrapper.field(
                        type.listField,
                        SchemaBuilder.array(item.build()).optional().build());
            }
        }
        return wrapper.optional().build();
    }

    /** One of a transaction's two times, which are required in the compact mode. */
    SchemaAndValue time(TemporalAccessor time) {
        return extended ? of(time) : new SchemaAndValue(COMPACT_TIME, ISO_DATE_TIME.format(time));
    }

    SchemaAndValue of(@Nullable Object value) {
        if (value == null) {
            return new SchemaAndValue(extended ? WRAPPER : NULL, null);
        } else if (value instanceof Map<?, ?> map) {
            Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
            map.forEach((name, inner) -> fields.put(name.toString(), of(inner)));
            return pool.struct(true, fields);
        } else if (value instanceof List<?> list) {
            return list(list);
        }
        ScalarType type = typeOf(value);
        Schema schema = extended ? WRAPPER.field(type.name()).schema() : requireNonNull(COMPACT.get(type));
        Object data = data(type, value, schema);
        return extended ? wrapped(type.name(), data) : new SchemaAndValue(schema, data);
    }

    private SchemaAndValue list(List<?> list) {
        ScalarType type = list.isEmpty() ? ScalarType.I64 : scalarTypeOf(list.get(0));
        if (extended
                && type != null
                && type.listField != null
                && list.stream().allMatch(item -> scalarTypeOf(item) == type)) {
            Schema items = WRAPPER.field(type.listField).schema().valueSchema();
            return wrapped(
                    type.listField,
                    list.stream().map(item -> data(type, item, items)).toList());
        }
        List<SchemaAndValue> items = list.stream().map(this::of).toList();
        List<Schema> schemas = items.stream()
                .filter(item -> item.value() != null)
                .map(SchemaAndValue::schema)
                .toList();
        if (schemas.stream().allMatch(schema -> schema.equals(schemas.get(0)))) {
            List<@Nullable Object> values = new ArrayList<>(items.size());
            items.forEach(item -> values.add(item.value()));
            return pool.array(true, schemas.isEmpty() ? of(null).schema() : schemas.get(0), values);
        }
        Map<String, SchemaAndValue> byIndex = new LinkedHashMap<>();
        items.forEach(item -> byIndex.put("e" + byIndex.size(), item));
        return pool.struct(true, byIndex);
    }

    private static SchemaAndValue wrapped(String field, Object data) {
        return new SchemaAndValue(
                WRAPPER, new Struct(WRAPPER).put("type", field).put(field, data));
    }

    private static @Nullable ScalarType scalarTypeOf(@Nullable Object value) {
        return value == null || value instanceof List || value instanceof Map ? null : typeOf(value);
    }

    /** A type that Neo4j's connector lacks, such as a UUID, is text. */
    private static ScalarType typeOf(Object value) {
        if (value instanceof Boolean) {
            return ScalarType.B;
        } else if (value instanceof Long) {
            return ScalarType.I64;
        } else if (value instanceof Double) {
            return ScalarType.F64;
        } else if (value instanceof byte[]) {
            return ScalarType.BA;
        } else if (value instanceof LocalDate) {
            return ScalarType.TLD;
        } else if (value instanceof LocalDateTime) {
            return ScalarType.TLDT;
        } else if (value instanceof LocalTime) {
            return ScalarType.TLT;
        } else if (value instanceof OffsetTime) {
            return ScalarType.TOT;
        } else if (value instanceof TemporalAccessor) {
            return ScalarType.TZDT;
        } else if (value instanceof IsoDuration) {
            return ScalarType.TD;
        }
        return value instanceof Point ? ScalarType.SP : ScalarType.S;
    }

    private static Object data(ScalarType type, Object value, Schema schema) {
        return switch (type) {
            case B, I64, F64, BA -> value;
            case S -> value.toString();
            case TLD -> ISO_DATE.format((TemporalAccessor) value);
            case TLDT, TZDT -> ISO_DATE_TIME.format((TemporalAccessor) value);
            case TLT, TOT -> ISO_TIME.format((TemporalAccessor) value);
            case TD -> {
                IsoDuration duration = (IsoDuration) value;
                yield new Struct(schema)
                        .put("months", duration.months())
                        .put("days", duration.days())
                        .put("seconds", duration.seconds())
                        .put("nanoseconds", duration.nanoseconds());
            }
            case SP -> {
                Point point = (Point) value;
                boolean flat = Double.isNaN(point.z());
                yield new Struct(schema)
                        .put("dimension", (byte) (flat ? 2 : 3))
                        .put("srid", point.srid())
                        .put("x", point.x())
                        .put("y", point.y())
                        .put("z", flat ? null : point.z());
            }
        };
    }
}
