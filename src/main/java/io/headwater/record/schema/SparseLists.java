package io.headwater.record.schema;

import io.headwater.model.value.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lists of a row that are sent as JSON text, because their Structs would be mostly nulls: each item has every
 * field that any item of any row has had. Such a list is replaced by a {@code Value}, which only JSON text holds.
 */
final class SparseLists {
    /** How many times its own size a list may spend on field names. */
    static final int MULTIPLE = 16;
    /** What the lists of a row may spend beyond that, so that a few nearly empty items do not count. */
    static final int ALLOWANCE = 16_000;

    /** The multiple for a row that would otherwise be too large to send. */
    private static final int TIGHT_MULTIPLE = 2;

    /** An outermost list, as the value at an index of its object. */
    private record SparseList(List<@Nullable Object> values, int index, Column column, long nameBytes) {
        boolean exceeds(int multiple) {
            return nameBytes > multiple * bytes(values.get(index));
        }
    }

    private SparseLists() {}

    /** Whether a list is too sparse even under a schema that has only its own keys. */
    static boolean isSparseAlone(Tree.Items list) {
        Set<String> keys = new HashSet<>();
        long objects = 0;
        for (Object item : list.values()) {
            if (item instanceof Tree.Fields fields) {
                keys.addAll(fields.names());
                objects++;
            }
        }
        long nameBytes =
                objects * keys.stream().mapToLong(StructNode::nullBytes).sum();
        return nameBytes > ALLOWANCE && nameBytes > ALLOWANCE + MULTIPLE * bytes(list);
    }

    /**
     * Replaces lists in a row, under a schema with no tentative columns. Returns whether there were any.
     *
     * @param tightAbove the bytes of names in lists above which the row cannot be sent as it is
     */
    static boolean replace(StructNode root, Tree.Fields row, long tightAbove) {
        List<SparseList> lists = new ArrayList<>();
        find(root, row, lists);
        long all = lists.stream().mapToLong(SparseList::nameBytes).sum();
        long bounded = lists.stream()
                .filter(list -> list.column.bounded)
                .mapToLong(SparseList::nameBytes)
                .sum();
        List<SparseList> sparse = bounded > ALLOWANCE && bounded > ALLOWANCE + MULTIPLE * bytes(row)
                ? lists.stream()
                        .filter(list -> list.column.bounded && list.exceeds(MULTIPLE))
                        .toList()
                : List.of();
        if (sparse.isEmpty() && all > tightAbove) {
            sparse = lists.stream().filter(list -> list.exceeds(TIGHT_MULTIPLE)).toList();
        }
        sparse.forEach(list -> list.values.set(list.index, Tree.asValue(list.values.get(list.index))));
        return !sparse.isEmpty();
    }

    private static void find(StructNode node, Tree.Fields object, List<SparseList> lists) {
        for (int i = 0; i < object.names().size(); i++) {
            Object value = object.values().get(i);
            Column column = columnOf(node, object.names().get(i), value);
            if (column != null && column.node != null) {
                if (value instanceof Tree.Fields fields) {
                    find(column.node, fields, lists);
                } else {
                    lists.add(new SparseList(object.values(), i, column, nameBytes(column.node, value)));
                }
            }
        }
    }

    private static long nameBytes(StructNode node, @Nullable Object value) {
        long sum = 0;
        if (value instanceof Tree.Items items) {
            for (Object item : items.values()) {
                sum += nameBytes(node, item);
            }
        } else if (value instanceof Tree.Fields fields) {
            sum = node.compiled().emptyBytes();
            for (int i = 0; i < fields.names().size(); i++) {
                Object inner = fields.values().get(i);
                Column column = columnOf(node, fields.names().get(i), inner);
                sum += column == null || column.node == null ? 0 : nameBytes(column.node, inner);
            }
        }
        return sum;
    }

    /** The column that an object or a list goes to. */
    private static @Nullable Column columnOf(StructNode node, String key, @Nullable Object value) {
        FieldVariants variants = node.variantsByKey.get(key);
        return variants != null && (value instanceof Tree.Fields || value instanceof Tree.Items)
                ? variants.columns.stream()
                        .filter(column -> column.takes(value))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    private static long bytes(@Nullable Object node) {
        return Extent.of(Tree.asValue(node)).bytes();
    }
}
