package io.headwater.engine.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.schema.FieldType.Basic;
import io.headwater.engine.value.Tree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The Struct of one object, while its fields arrive. */
final class Filling {
    private final StructWriter writer;
    private final Shape shape;
    private final Shape.Layout layout;
    private final Struct struct;
    private final long visit;
    private Tree.@Nullable Fields rest;

    private String key = "";
    /** Null for a new key, and for a repeated one. */
    private @Nullable Slot slot;

    private boolean repeated;
    /** How many keys the object has, as far as is known. */
    private int keys;
    /** Whether a new key was turned away because the object seemed to have too few. */
    private boolean seemedSparse;

    Filling(StructWriter writer, Shape shape) {
        this.writer = writer;
        this.shape = shape;
        this.layout = shape.layout();
        this.struct = new TrustedStruct(layout.schema());
        this.visit = ++shape.visits;
        writer.count(layout);
    }

    static Struct of(StructWriter writer, Shape shape, Tree.Fields fields) {
        Filling filling = new Filling(writer, shape);
        filling.keys = fields.names().size();
        for (int i = 0; i < fields.names().size(); i++) {
            filling.select(fields.names().get(i));
            filling.place(fields.values().get(i));
        }
        return filling.finish();
    }

    /** Begins the next field of an object that is being walked. */
    void key(String key) {
        keys++;
        select(key);
    }

    private void select(String key) {
        Slot known = shape.slots.get(key);
        this.key = key;
        repeated = known != null && known.seenIn == visit;
        slot = repeated ? null : known;
        if (known != null) {
            known.seenIn = visit;
        }
    }

    @Nullable
    Slot slot() {
        return slot;
    }

    /** Finds the place of the present key's whole value. */
    void place(@Nullable Object value) {
        if (value == null) {
            if (repeated || (slot == null && Learner.isData(shape, key))) {
                spill(null);
            }
            return;
        }
        if (slot != null) {
            boolean scalar = !(value instanceof Tree.Fields || value instanceof Tree.Items);
            List<Column> columns = slot.columns;
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                Object held = scalar && column.type != Basic.JSON
                        ? writer.hold(column.type, column.pinned, value)
                        : column.takes(value) ? convert(column, column.type, value) : null;
                if (held != null) {
                    put(column, held);
                    return;
                }
            }
            writer.conflicts++;
        }
        if (!repeated) {
            seemedSparse |= slot == null && writer.learner.budget.isTooWide(shape, keys);
            writer.learner.learn(shape, key, value, keys);
        }
        spill(value);
    }

    void put(Column column, Object held) {
        writer.conflicts += column.sibling && !column.pinned ? 1 : 0;
        struct.put(layout.fields()[column.index], held);
    }

    /** A walk that lacks a {@code _rest} goes on, to find all the objects that do, and its result is not used. */
    Struct finish() {
        if (seemedSparse && !writer.learner.budget.isTooWide(shape, keys)) {
            throw StructWriter.MISFIT;
        }
        if (rest != null && writer.learner.needRest(shape).isPublished()) {
            put(writer.learner.needRest(shape), writer.json(rest));
        }
        return struct;
    }

    private void spill(@Nullable Object value) {
        if (writer.learner.hasNewKeys()) {
            throw StructWriter.MISFIT;
        }
        if (rest == null) {
            rest = new Tree.Fields(new ArrayList<>(), new ArrayList<>());
        }
        rest.names().add(key);
        rest.values().add(value);
    }

    /** For a value that the type is known to hold. */
    private @Nullable Object convert(Column column, FieldType type, @Nullable Object value) {
        writer.bytes += "null,".length();
        writer.heapBytes += HeapSizes.LIST_ITEM;
        if (value == null) {
            return null;
        }
        if (type == Basic.JSON) {
            return writer.json(value);
        }
        if (type instanceof FieldType.ListOf list) {
            writer.heapBytes += HeapSizes.LIST;
            List<@Nullable Object> items = new ArrayList<>();
            ((Tree.Items) value).values().forEach(item -> items.add(convert(column, list.item(), item)));
            return items;
        }
        if (!(value instanceof Tree.Fields fields)) {
            return writer.hold(type, column.pinned || column.type.innermost() instanceof FieldType.MapOf, value);
        }
        if (!(type instanceof FieldType.MapOf map)) {
            return of(writer, requireNonNull(column.shape), fields);
        }
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (int i = 0; i < fields.names().size(); i++) {
            String name = fields.names().get(i);
            writer.bytes += Sizes.atMost(name);
            writer.heapBytes += HeapSizes.MAP_ENTRY + HeapSizes.of(name);
            entries.put(name, convert(column, map.value(), fields.values().get(i)));
        }
        return entries;
    }
}
