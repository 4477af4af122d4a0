package io.headwater.record.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.record.schema.FieldType.Basic;
import io.headwater.record.schema.FieldType.ListOf;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Infers the type of a single value. */
final class TypeInference {
    private TypeInference() {}

    /** A list that no one type holds exactly is JSON text. So is a list of lists, which Protobuf cannot carry. */
    static FieldType of(@Nullable Object value) {
        FieldType type = guess(value);
        return value instanceof Tree.Items && type.innermost() != Basic.UNDECIDED && !holds(type, false, value)
                ? Basic.JSON
                : type;
    }

    /** The type for the values of both, or null if there is none. */
    static @Nullable FieldType merge(FieldType a, FieldType b) {
        if (a.equals(b) || b == Basic.UNDECIDED) {
            return a;
        }
        if (a == Basic.UNDECIDED) {
            return b;
        }
        if (a instanceof ListOf first && b instanceof ListOf second) {
            FieldType item = merge(first.item(), second.item());
            return item == null ? null : new ListOf(item);
        }
        if (a instanceof FieldType.Decimal || b instanceof FieldType.Decimal) {
            return isNumber(b) ? a : isNumber(a) ? b : null;
        }
        return isNumber(a) && isNumber(b) ? Basic.FLOAT64 : null;
    }

    private static boolean isNumber(FieldType type) {
        return type == Basic.INT64 || type == Basic.FLOAT64;
    }

    /** Whether a type holds a value exactly. Any object fits an object type, whose fields are settled one by one. */
    static boolean holds(FieldType type, boolean overridden, @Nullable Object value) {
        if (value == null || type == Basic.JSON) {
            return true;
        }
        if (value instanceof Tree.Items items) {
            return type instanceof ListOf list && all(list.item(), overridden, items.values());
        }
        if (value instanceof Tree.Fields fields) {
            return type == Basic.OBJECT
                    || (type instanceof FieldType.MapOf map
                            && new HashSet<>(fields.names()).size()
                                    == fields.names().size()
                            && fields.names().stream().allMatch(UTF_8.newEncoder()::canEncode)
                            && all(map.value(), true, fields.values()));
        }
        return hold(type, overridden, value) != null;
    }

    static @Nullable Object hold(FieldType type, boolean overridden, Object scalar) {
        Object held = type.hold(scalar);
        return held == null && overridden ? Conversions.to(type, scalar) : held;
    }

    /** The type, wrapped in as many lists as lie around the value's first item. */
    static FieldType inListsOf(@Nullable Object value, FieldType type) {
        if (!(value instanceof Tree.Items items)) {
            return type;
        }
        Object first =
                items.values().stream().filter(Objects::nonNull).findFirst().orElse(null);
        return new ListOf(inListsOf(first, type));
    }

    static FieldType withInnermost(FieldType type, FieldType innermost) {
        return type instanceof ListOf list ? new ListOf(withInnermost(list.item(), innermost)) : innermost;
    }

    static int depth(FieldType type) {
        return type instanceof ListOf list ? 1 + depth(list.item()) : 1;
    }

    private static boolean all(FieldType type, boolean overridden, List<@Nullable Object> values) {
        for (Object value : values) {
            if (!holds(type, overridden, value)) {
                return false;
            }
        }
        return true;
    }

    private static FieldType guess(@Nullable Object value) {
        if (value == null) {
            return Basic.UNDECIDED;
        } else if (value instanceof String) {
            return Basic.STRING;
        } else if (value instanceof Long) {
            return Basic.INT64;
        } else if (value instanceof Double fraction) {
            return Double.isFinite(fraction) ? Basic.FLOAT64 : Basic.NUMBER;
        } else if (value instanceof Boolean) {
            return Basic.BOOLEAN;
        } else if (value instanceof DecimalNumber decimal && decimal.fits()) {
            return decimal.type();
        } else if (value instanceof Special special) {
            return new FieldType.Native(special.kind());
        } else if (value instanceof Tree.Fields fields) {
            return fields.values().stream().allMatch(Objects::isNull) ? Basic.UNDECIDED : Basic.OBJECT;
        } else if (value instanceof Tree.Items items) {
            return guessList(items);
        }
        return value instanceof Tree.Literal ? Basic.NUMBER : Basic.JSON;
    }

    private static FieldType guessList(Tree.Items items) {
        FieldType item = Basic.UNDECIDED;
        for (Object value : items.values()) {
            item = merge(item, guess(value));
            if (item == null || item == Basic.JSON || item instanceof ListOf) {
                return Basic.JSON;
            }
        }
        return new ListOf(item);
    }
}
