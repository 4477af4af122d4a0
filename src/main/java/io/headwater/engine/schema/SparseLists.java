package io.headwater.engine.schema;

import io.headwater.engine.value.Tree;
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
    private record Found(List<@Nullable Object> values, int index, Column column, long nameBytes) {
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
        long nameBytes = objects * keys.stream().mapToLong(Shape::nullBytes).sum();
        return nameBytes > ALLOWANCE && nameBytes > ALLOWANCE + MULTIPLE * bytes(list);
    }

    /**
     * Replaces lists in a row, under a schema with no tentative columns. Returns whether there were any.
     *
     * @param tightAbove the bytes of names in lists above which the row cannot be sent as it is
     */
    static boolean replace(Shape root, Tree.Fields row, long tightAbove) {
        List<Found> lists = new ArrayList<>();
        find(root, row, lists);
        long all = lists.stream().mapToLong(Found::nameBytes).sum();
        long bounded = lists.stream()
                .filter(list -> list.column.bounded)
                .mapToLong(Found::nameBytes)
                .sum();
        List<Found> sparse = bounded > ALLOWANCE && bounded > ALLOWANCE + MULTIPLE * bytes(row)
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

    private static void find(Shape shape, Tree.Fields object, List<Found> lists) {
        for (int i = 0; i < object.names().size(); i++) {
            Object value = object.values().get(i);
            Column column = columnOf(shape, object.names().get(i), value);
            if (column != null && column.shape != null) {
                if (value instanceof Tree.Fields fields) {
                    find(column.shape, fields, lists);
                } else {
                    lists.add(new Found(object.values(), i, column, nameBytes(column.shape, value)));
                }
            }
        }
    }

    private static long nameBytes(Shape shape, @Nullable Object value) {
        long sum = 0;
        if (value instanceof Tree.Items items) {
            for (Object item : items.values()) {
                sum += nameBytes(shape, item);
            }
        } else if (value instanceof Tree.Fields fields) {
            sum = shape.layout().emptyBytes();
            for (int i = 0; i < fields.names().size(); i++) {
                Object inner = fields.values().get(i);
                Column column = columnOf(shape, fields.names().get(i), inner);
                sum += column == null || column.shape == null ? 0 : nameBytes(column.shape, inner);
            }
        }
        return sum;
    }

    /** The column that an object or a list goes to. */
    private static @Nullable Column columnOf(Shape shape, String key, @Nullable Object value) {
        Slot slot = shape.slots.get(key);
        return slot != null && (value instanceof Tree.Fields || value instanceof Tree.Items)
                ? slot.columns.stream()
                        .filter(column -> column.takes(value))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    private static long bytes(@Nullable Object node) {
        return Extent.of(Tree.asValue(node)).bytes();
    }
}
