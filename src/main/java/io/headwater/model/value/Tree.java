package io.headwater.model.value;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A value held in memory, for the few places that must see all of it before they decide. A node is null, a Boolean, a
 * Long, a Double, a String, a {@link Special} or one of the records here. A {@link Value} may stand for a node, to
 * keep it from being looked into.
 */
public final class Tree {
    private Tree() {}

    /** An object. Names may repeat. */
    public record Fields(List<String> names, List<@Nullable Object> values) {}

    public record Items(List<@Nullable Object> values) {}

    /** See {@link Visitor#number}. */
    public record Literal(String text) {}

    /** Text with half a surrogate pair, which JSON can escape and UTF-8 cannot hold. */
    public record BrokenText(String text) {}

    public static @Nullable Object of(Value value) {
        Builder builder = new Builder();
        value.walk(builder);
        return builder.result();
    }

    public static Value asValue(@Nullable Object node) {
        return visitor -> walk(node, visitor);
    }

    /** A list of the node that each item gives. */
    public static <T> Value list(List<T> items, Function<T, Object> node) {
        return visitor -> {
            visitor.beginList();
            items.forEach(item -> walk(node.apply(item), visitor));
            visitor.endList();
        };
    }

    /** An object of names and nodes in turn. */
    public static Value object(Object... namesAndNodes) {
        return visitor -> {
            visitor.beginObject();
            for (int i = 0; i < namesAndNodes.length; i += 2) {
                if (visitor.field((String) namesAndNodes[i])) {
                    walk(namesAndNodes[i + 1], visitor);
                }
            }
            visitor.endObject();
        };
    }

    public static void walk(@Nullable Object node, Visitor visitor) {
        if (node == null) {
            visitor.nullValue();
        } else if (node instanceof String text) {
            visitor.text(text);
        } else if (node instanceof Long integer) {
            visitor.integer(integer);
        } else if (node instanceof Double fraction) {
            visitor.fraction(fraction);
        } else if (node instanceof Boolean bool) {
            visitor.bool(bool);
        } else if (node instanceof Fields fields) {
            visitor.beginObject();
            for (int i = 0; i < fields.names.size(); i++) {
                if (visitor.field(fields.names.get(i))) {
                    walk(fields.values.get(i), visitor);
                }
            }
            visitor.endObject();
        } else if (node instanceof Items items) {
            visitor.beginList();
            items.values.forEach(item -> walk(item, visitor));
            visitor.endList();
        } else if (node instanceof Literal literal) {
            visitor.number(literal.text);
        } else if (node instanceof BrokenText broken) {
            visitor.text(broken.text);
        } else if (node instanceof Special special) {
            visitor.special(special);
        } else {
            ((Value) node).walk(visitor);
        }
    }

    /** Builds the node of one value. */
    public static class Builder extends BoxingVisitor {
        /** A row can have very many objects only if most are small. */
        private static final int FIRST_CAPACITY = 2;

        private final Deque<Object> open = new ArrayDeque<>();
        private @Nullable Object result;

        /** Whether an object or a list has begun and not yet ended. */
        public boolean isOpen() {
            return !open.isEmpty();
        }

        public @Nullable Object result() {
            return result;
        }

        @Override
        public void scalar(@Nullable Object value) {
            Object parent = open.peek();
            if (parent instanceof Fields fields) {
                fields.values.add(value);
            } else if (parent instanceof Items items) {
                items.values.add(value);
            } else {
                result = value;
            }
        }

        @Override
        public void beginObject() {
            open.push(new Fields(new ArrayList<>(FIRST_CAPACITY), new ArrayList<>(FIRST_CAPACITY)));
        }

        @Override
        public boolean field(String name) {
            ((Fields) open.element()).names.add(name);
            return true;
        }

        @Override
        public void endObject() {
            scalar(open.pop());
        }

        @Override
        public void beginList() {
            open.push(new Items(new ArrayList<>(FIRST_CAPACITY)));
        }

        @Override
        public void endList() {
            scalar(open.pop());
        }
    }
}
