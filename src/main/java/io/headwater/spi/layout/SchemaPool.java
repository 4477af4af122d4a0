package io.headwater.spi.layout;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * For layouts that give each record a schema of its own. Records of one shape share one instance, which saves building
 * it, and the heap that queued records would hold. For one thread.
 */
public final class SchemaPool {
    /** The pool is emptied when its schemas have this many fields in all. */
    private static final int MOST_FIELDS = 50_000;

    /** Its parts come from the pool or are constants, so comparing their identity is enough, and walks no tree. */
    private record SchemaShape(Schema.Type type, boolean optional, List<String> names, List<Schema> parts) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object object) {
            if (!(object instanceof SchemaShape other)
                    || type != other.type
                    || optional != other.optional
                    || !names.equals(other.names)) {
                return false;
            }
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i) != other.parts.get(i)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public int hashCode() {
            int hash = names.hashCode();
            for (Schema part : parts) {
                hash = 31 * hash + System.identityHashCode(part);
            }
            return hash;
        }
    }

    private final Function<Schema, @Nullable String> naming;
    private final Map<SchemaShape, Schema> known = new HashMap<>();
    private int fields;

    /** @param naming gives the name of a struct or an array, if they have names */
    public SchemaPool(Function<Schema, @Nullable String> naming) {
        this.naming = naming;
    }

    /** A Struct of these fields, in their order. */
    public SchemaAndValue struct(boolean optional, Map<String, SchemaAndValue> given) {
        Map<String, SchemaAndValue> members = given.containsKey("") ? withoutEmptyName(given) : given;
        List<String> names = new ArrayList<>(members.keySet());
        List<Schema> parts = new ArrayList<>(names.size());
        members.values().forEach(member -> parts.add(member.schema()));
        Schema schema = pooled(new SchemaShape(Schema.Type.STRUCT, optional, names, parts), () -> {
            SchemaBuilder builder = SchemaBuilder.struct();
            members.forEach((name, member) -> builder.field(name, member.schema()));
            return builder;
        });
        Struct struct = new Struct(schema);
        members.forEach((name, member) -> struct.put(name, member.value()));
        return new SchemaAndValue(schema, struct);
    }

    /** Connect refuses an empty name, so that field gets the shortest run of underscores that no other has. */
    private static Map<String, SchemaAndValue> withoutEmptyName(Map<String, SchemaAndValue> members) {
        String free = Stream.iterate("_", name -> name + "_")
                .filter(name -> !members.containsKey(name))
                .findFirst()
                .orElseThrow();
        Map<String, SchemaAndValue> renamed = new LinkedHashMap<>();
        members.forEach((name, member) -> renamed.put(name.isEmpty() ? free : name, member));
        return renamed;
    }

    public SchemaAndValue array(boolean optional, Schema items, List<?> values) {
        SchemaShape shape = new SchemaShape(Schema.Type.ARRAY, optional, List.of(), List.of(items));
        return new SchemaAndValue(pooled(shape, () -> SchemaBuilder.array(items)), values);
    }

    private Schema pooled(SchemaShape shape, Supplier<SchemaBuilder> start) {
        Schema schema = known.get(shape);
        if (schema == null) {
            SchemaBuilder builder = shape.optional ? start.get().optional() : start.get();
            String name = naming.apply(builder);
            schema = (name == null ? builder : builder.name(name)).build();
            if (fields > MOST_FIELDS) {
                known.clear();
                fields = 0;
            }
            fields += shape.parts.size() + 1;
            known.put(shape, schema);
        }
        return schema;
    }
}
