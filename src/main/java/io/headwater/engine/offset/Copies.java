package io.headwater.engine.offset;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a split's snapshot has still to do. A table that is in neither part is done, so a finished snapshot adds
 * nothing to an offset however many tables it had. Immutable.
 */
public record Copies(List<Table> waiting, Map<Table, Copy> underWay) {
    public static final Copies NONE = new Copies(List.of(), Map.of());

    /** A table's unread ranges. */
    public record Copy(List<String> ranges, long rowsDone, long rowsExpected) {}

    public int tableCount() {
        return waiting.size() + underWay.size();
    }

    public Copies without(Table table) {
        Map<Table, Copy> others = new LinkedHashMap<>(underWay);
        others.remove(table);
        return new Copies(waiting.stream().filter(other -> !other.equals(table)).toList(), others);
    }

    /** The table is to be copied from its start, whatever was done of it. */
    public Copies again(Table table) {
        Copies others = without(table);
        return new Copies(
                Stream.concat(others.waiting.stream(), Stream.of(table)).toList(), others.underWay);
    }

    public Copies planned(Table table, CopyPlan plan) {
        return without(table).put(table, new Copy(plan.ranges(), 0, plan.expectedRows()));
    }

    /** After {@code rows} more rows of a range, which leave {@code rest} of it. */
    public Copies advanced(Table table, String range, @Nullable Position rest, int rows) {
        Copy copy = requireNonNull(underWay.get(table));
        List<String> ranges = new ArrayList<>(copy.ranges);
        if (rest == null) {
            ranges.remove(range);
        } else {
            ranges.set(ranges.indexOf(range), rest.text());
        }
        return put(table, new Copy(ranges, copy.rowsDone + rows, copy.rowsExpected));
    }

    private Copies put(Table table, Copy copy) {
        Map<Table, Copy> next = new LinkedHashMap<>(underWay);
        if (copy.ranges.isEmpty()) {
            next.remove(table);
        } else {
            next.put(table, copy);
        }
        return new Copies(waiting, next);
    }
}
