package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.value.FieldName;
import io.headwater.model.value.FieldNameCache;
import io.headwater.model.value.Tree;
import io.headwater.record.schema.FieldType.Basic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Builds the Struct of one object, field by field. */
final class StructBuilder {
    private final StructWriter writer;
    private final StructNode node;
    private final TrustedStruct struct;
    private final long visit;
    private Tree.@Nullable Fields rest;

    private String key = "";
    /** Null for a new key, and for a repeated one. */
    private @Nullable FieldVariants variants;

    private FieldVariants lastKnown;
    private boolean repeated;
    /** How many keys the object has, as far as is known. */
    private int keys;
    /** Whether a new key was turned away because the object seemed to have too few. */
    private boolean seemedSparse;

    StructBuilder(StructWriter writer, StructNode node) {
        this.writer = writer;
        this.node = node;
        this.lastKnown = node.start;
        this.struct = new TrustedStruct(node.compiled().schema());
        this.visit = ++node.visits;
        writer.count(node);
    }

    static Struct of(StructWriter writer, StructNode node, Tree.Fields fields) {
        StructBuilder builder = new StructBuilder(writer, node);
        builder.keys = fields.names().size();
        for (int i = 0; i < fields.names().size(); i++) {
            builder.select(fields.names().get(i));
            builder.place(fields.values().get(i));
        }
        return builder.finish();
    }

    /** Begins the next field of an object that is being walked. */
    void key(String key) {
        keys++;
        select(key);
    }

    /** The same for a key that is still UTF-8. Returns it. */
    String key(byte[] utf8, int offset, int length) {
        keys++;
        FieldVariants.Successor expected = lastKnown.next;
        if (expected != null && expected.name().isAt(utf8, offset, length)) {
            select(expected.name().text(), expected.variants());
            return key;
        }
        FieldName name = FieldNameCache.find(utf8, offset, length);
        FieldVariants known = node.variantsByKey.get(name.text());
        if (expected == null && known != null) {
            lastKnown.next = new FieldVariants.Successor(name, known);
        }
        select(name.text(), known);
        return key;
    }

    private void select(String key) {
        select(key, node.variantsByKey.get(key));
    }

    private void select(String key, @Nullable FieldVariants known) {
        this.key = key;
        repeated = known != null && known.seenIn == visit;
        variants = repeated ? null : known;
        if (known != null) {
            known.seenIn = visit;
            lastKnown = known;
        }
    }

    @Nullable
    FieldVariants variants() {
        return variants;
    }

    /** Puts the whole value of the present key into a column that can hold it, or else into {@code _rest}. */
    void place(@Nullable Object whole) {
        Object value = writer.inferrer.columns.cell(whole);
        if (value == null) {
            if (repeated || (variants == null && SchemaInferrer.isData(node, key))) {
                putInRest(null);
            }
            return;
        }
        if (variants != null) {
            boolean scalar = !(value instanceof Tree.Fields || value instanceof Tree.Items);
            List<Column> columns = variants.columns;
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                Object held = scalar && column.type != Basic.JSON
                        ? writer.hold(column.type, column.overridden, value)
                        : column.takes(value) ? convert(column, column.type, value) : null;
                if (held != null) {
                    put(column, held);
                    return;
                }
                writer.inferrer.columns.requireNotSummed(column, value);
            }
            writer.conflicts++;
        }
        if (!repeated) {
            seemedSparse |= variants == null && writer.inferrer.budget.isTooWide(node, keys);
            writer.inferrer.infer(node, key, value, keys);
        }
        putInRest(value);
    }

    void put(Column column, Object held) {
        writer.conflicts += column.sibling && !column.overridden ? 1 : 0;
        struct.with(column.index, held);
    }

    /** A walk that lacks a {@code _rest} goes on, to find all the objects that do, and its result is not used. */
    Struct finish() {
        if (seemedSparse && !writer.inferrer.budget.isTooWide(node, keys)) {
            throw StructWriter.MISMATCH;
        }
        if (rest != null && writer.inferrer.needRest(node).isPublished()) {
            put(writer.inferrer.needRest(node), writer.json(rest));
        }
        return struct;
    }

    private void putInRest(@Nullable Object value) {
        if (writer.inferrer.hasNewKeys()) {
            throw StructWriter.MISMATCH;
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
            return writer.hold(type, column.overridden || column.type.innermost() instanceof FieldType.MapOf, value);
        }
        if (!(type instanceof FieldType.MapOf map)) {
            return of(writer, requireNonNull(column.node), fields);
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
