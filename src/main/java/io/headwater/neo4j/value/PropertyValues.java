package io.headwater.neo4j.value;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static java.time.format.DateTimeFormatter.ISO_OFFSET_TIME;
import static java.time.format.DateTimeFormatter.ISO_ZONED_DATE_TIME;

import io.headwater.model.SourceException;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Visitor;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.neo4j.driver.Value;
import org.neo4j.driver.types.Float32Vector;
import org.neo4j.driver.types.Float64Vector;
import org.neo4j.driver.types.Int16Vector;
import org.neo4j.driver.types.Int32Vector;
import org.neo4j.driver.types.Int64Vector;
import org.neo4j.driver.types.Int8Vector;
import org.neo4j.driver.types.Point;
import org.neo4j.driver.types.Type;
import org.neo4j.driver.types.TypeSystem;
import org.neo4j.driver.types.Vector;

/**
 * Passes property values to a visitor, and estimates their size. Times are ISO 8601 text, since Connect's own types
 * would drop their nanoseconds and zones. Points and vectors are objects, which no other property can be.
 */
public final class PropertyValues {
    private static final TypeSystem TYPES = TypeSystem.getDefault();
    private static final Type STRING = TYPES.STRING();
    private static final Type INTEGER = TYPES.INTEGER();
    private static final Type FLOAT = TYPES.FLOAT();
    private static final Type LIST = TYPES.LIST();
    private static final Type MAP = TYPES.MAP();
    private static final Special.NativeType BYTES = new Special.NativeType("bytes", Special.Form.BYTES);
    private static final int BYTES_PER_NUMBER = 24;
    /** A string or a map's entry without its text, or a time or a point, each of which is several objects. */
    private static final int BYTES_PER_OBJECT = 64;

    private static final Map<Type, BiConsumer<Value, Visitor>> WALKERS = Map.ofEntries(
            Map.entry(TYPES.NULL(), (value, visitor) -> visitor.nullValue()),
            Map.entry(TYPES.BOOLEAN(), (value, visitor) -> visitor.bool(value.asBoolean())),
            Map.entry(TYPES.BYTES(), PropertyValues::bytes),
            Map.entry(LIST, PropertyValues::list),
            Map.entry(MAP, PropertyValues::map),
            Map.entry(TYPES.POINT(), (value, visitor) -> point(value.asPoint(), visitor)),
            Map.entry(TYPES.VECTOR(), (value, visitor) -> vector(value.asVector(), visitor)),
            text(TYPES.DATE(), "date", value -> value.asLocalDate().toString()),
            text(TYPES.TIME(), "time", value -> ISO_OFFSET_TIME.format(value.asOffsetTime())),
            text(TYPES.LOCAL_TIME(), "localtime", value -> ISO_LOCAL_TIME.format(value.asLocalTime())),
            text(TYPES.LOCAL_DATE_TIME(), "localdatetime", v -> ISO_LOCAL_DATE_TIME.format(v.asLocalDateTime())),
            text(TYPES.DATE_TIME(), "datetime", PropertyValues::zoned),
            text(TYPES.DURATION(), "duration", value -> value.asIsoDuration().toString()),
            text(TYPES.UUID(), "uuid", value -> value.asUUID().toString()));

    private PropertyValues() {}

    public static void walk(Value value, Visitor visitor) {
        Type type = value.type();
        if (type == STRING) {
            visitor.text(value.asString());
        } else if (type == INTEGER) {
            visitor.integer(value.asLong());
        } else if (type == FLOAT) {
            visitor.fraction(value.asDouble());
        } else {
            WALKERS.getOrDefault(type, PropertyValues::unknown).accept(value, visitor);
        }
    }

    /** Roughly the memory that a value takes: at least half of it, since a character can take two bytes. */
    static int weigh(Value value) {
        Type type = value.type();
        if (type == INTEGER || type == FLOAT || type == TYPES.NULL() || type == TYPES.BOOLEAN()) {
            return BYTES_PER_NUMBER;
        }
        int bytes = BYTES_PER_OBJECT;
        if (type == STRING || type == TYPES.BYTES()) {
            bytes += value.size();
        } else if (type == MAP || type == LIST) {
            for (String name : value.keys()) {
                bytes += weigh(name);
            }
            for (Value inner : value.values()) {
                bytes += weigh(inner);
            }
        } else if (type == TYPES.VECTOR()) {
            bytes += value.asVector().length() * Long.BYTES;
        }
        return bytes;
    }

    static int weigh(String name) {
        return BYTES_PER_OBJECT + name.length();
    }

    private static void list(Value list, Visitor visitor) {
        visitor.beginList();
        for (int i = 0; i < list.size(); i++) {
            walk(list.get(i), visitor);
        }
        visitor.endList();
    }

    private static void map(Value map, Visitor visitor) {
        visitor.beginObject();
        for (String name : map.keys()) {
            if (visitor.field(name)) {
                walk(map.get(name), visitor);
            }
        }
        visitor.endObject();
    }

    private static void bytes(Value value, Visitor visitor) {
        visitor.special(new Special.Scalar<>(
                BYTES,
                value.asByteArray(),
                (out, all) -> out.text(Base64.getEncoder().encodeToString(all))));
    }

    private static void point(Point point, Visitor visitor) {
        Object[] fields = {"srid", (long) point.srid(), "x", point.x(), "y", point.y(), "z", point.z()};
        Tree.object(Double.isNaN(point.z()) ? Arrays.copyOf(fields, 6) : fields).walk(visitor);
    }

    /** One field, named for the type of the elements: <code>{"float32": [0.5, 1.0]}</code>. */
    private static void vector(Vector vector, Visitor visitor) {
        IntStream indexes = IntStream.range(0, vector.length());
        if (vector instanceof Int8Vector v) {
            byte[] all = v.toArray();
            elements("int8", () -> indexes.forEach(i -> visitor.integer(all[i])), visitor);
        } else if (vector instanceof Int16Vector v) {
            short[] all = v.toArray();
            elements("int16", () -> indexes.forEach(i -> visitor.integer(all[i])), visitor);
        } else if (vector instanceof Int32Vector v) {
            elements("int32", () -> IntStream.of(v.toArray()).forEach(visitor::integer), visitor);
        } else if (vector instanceof Int64Vector v) {
            elements("int64", () -> LongStream.of(v.toArray()).forEach(visitor::integer), visitor);
        } else if (vector instanceof Float32Vector v) {
            float[] all = v.toArray();
            elements("float32", () -> indexes.forEach(i -> visitor.fraction(all[i])), visitor);
        } else {
            double[] all = ((Float64Vector) vector).toArray();
            elements("float64", () -> DoubleStream.of(all).forEach(visitor::fraction), visitor);
        }
    }

    private static void elements(String type, Runnable walk, Visitor visitor) {
        visitor.beginObject();
        if (visitor.field(type)) {
            visitor.beginList();
            walk.run();
            visitor.endList();
        }
        visitor.endObject();
    }

    private static String zoned(Value value) {
        try {
            return ISO_ZONED_DATE_TIME.format(value.asZonedDateTime());
        } catch (DateTimeException e) {
            throw unknownZone();
        }
    }

    public static SourceException unknownZone() {
        return SourceException.fatal("A property is in a time zone that the worker's Java does not know. "
                + "Update Java, or leave the property out with {-name} in its pattern.");
    }

    private static void unknown(Value value, Visitor visitor) {
        throw SourceException.fatal("A property has a type that is newer than this connector's Neo4j driver. "
                + "Upgrade the connector, or leave the property out with {-name} in its pattern.");
    }

    private static Map.Entry<Type, BiConsumer<Value, Visitor>> text(
            Type type, String name, Function<Value, String> spelling) {
        Special.NativeType kind = new Special.NativeType(name, Special.Form.TEXT);
        return Map.entry(
                type,
                (value, visitor) -> visitor.special(new Special.Scalar<>(kind, spelling.apply(value), Visitor::text)));
    }
}
