package io.headwater.offset;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Table;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a split's snapshot has still to do. A table that is in neither part is done, so a finished snapshot adds
 * nothing to an offset however many tables it had. Immutable.
 */
public record SnapshotState(List<Table> waiting, Map<Table, TableSnapshot> inProgress) {
    public static final SnapshotState NONE = new SnapshotState(List.of(), Map.of());

    /** A table's unread ranges. */
    public record TableSnapshot(List<String> ranges, long rowsDone, long rowsExpected) {}

    public int tableCount() {
        return waiting.size() + inProgress.size();
    }

    public boolean contains(Table table) {
        return inProgress.containsKey(table) || waiting.contains(table);
    }

    public Set<Table> tables() {
        return Stream.concat(waiting.stream(), inProgress.keySet().stream()).collect(Collectors.toSet());
    }

    public SnapshotState without(Table table) {
        Map<Table, TableSnapshot> others = new LinkedHashMap<>(inProgress);
        others.remove(table);
        return new SnapshotState(
                waiting.stream().filter(other -> !other.equals(table)).toList(), others);
    }

    /** The table's snapshot starts over, whatever was done of it. */
    public SnapshotState restarted(Table table) {
        SnapshotState others = without(table);
        return new SnapshotState(
                Stream.concat(others.waiting.stream(), Stream.of(table)).toList(), others.inProgress);
    }

    public SnapshotState planned(Table table, SnapshotPlan plan) {
        return resumed(table, new TableSnapshot(plan.ranges(), 0, plan.expectedRows()));
    }

    public SnapshotState resumed(Table table, TableSnapshot rest) {
        return without(table).put(table, rest);
    }

    /** After {@code rows} more rows of a range, which leave {@code rest} of it. */
    public SnapshotState advanced(Table table, String range, @Nullable Position rest, int rows) {
        TableSnapshot snapshot = requireNonNull(inProgress.get(table));
        List<String> ranges = new ArrayList<>(snapshot.ranges);
        if (rest == null) {
            ranges.remove(range);
        } else {
            ranges.set(ranges.indexOf(range), rest.text());
        }
        return put(table, new TableSnapshot(ranges, snapshot.rowsDone + rows, snapshot.rowsExpected));
    }

    private SnapshotState put(Table table, TableSnapshot snapshot) {
        Map<Table, TableSnapshot> next = new LinkedHashMap<>(inProgress);
        if (snapshot.ranges.isEmpty()) {
            next.remove(table);
        } else {
            next.put(table, snapshot);
        }
        return new SnapshotState(waiting, next);
    }
}
