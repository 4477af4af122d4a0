package io.headwater.connect.assignment;

import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.runtime.reconcile.DroppedTableFinder;
import io.headwater.runtime.split.AssignedSplit;
import io.headwater.spi.Database;
import io.headwater.spi.Split;
import io.headwater.spi.optional.DynamicSplits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A connector's splits at one moment, from the database and the stored offsets.
 *
 * @param roots the database's splits, and those of dropped tables until their drop has been announced
 * @param leaves the same, with each divided split replaced by its successors
 * @param knownSplitIds the ids of the roots, and of former ones that are now excluded, where splits come and go with
 *     tables; null where they follow from the settings
 * @param beganMillis tables that were created after this came after the connector first ran
 */
record KnownSplits(
        List<AssignedSplit> roots,
        List<AssignedSplit> leaves,
        @Nullable List<String> knownSplitIds,
        long beganMillis) {
    /** Until the database has answered. */
    static KnownSplits none(long beganMillis) {
        return new KnownSplits(List.of(), List.of(), null, beganMillis);
    }

    KnownSplits next(Database database, StoredOffsets offsets, DroppedTableFinder finder) {
        List<AssignedSplit> all = new ArrayList<>(
                database.splits().stream().map(KnownSplits::root).toList());
        Map<String, SplitOffset> stored = new HashMap<>(offsets.splits(List.of(StoredOffsets.NO_SPLIT)));
        Set<String> ids = new TreeSet<>();
        if (database instanceof DynamicSplits dynamic) {
            Set<String> missing = missingFrom(all, stored.get(StoredOffsets.NO_SPLIT));
            // After a reset of the offsets, only the topics tell which tables there were.
            if (knownSplitIds == null && stored.isEmpty()) {
                finder.find(table -> true)
                        .forEach(table -> missing.add(dynamic.splitOf(table).id()));
                all.forEach(root -> missing.remove(root.id()));
            }
            for (String id : missing) {
                Optional<Split> dropped = dynamic.ofDroppedTable(id);
                if (dropped.isEmpty()) {
                    // An excluded table stays known, since it may be gone by the time that it is included again.
                    ids.add(id);
                } else if (hasUnsentDrop(id, dynamic, offsets, finder.isEnabled())) {
                    all.add(root(dropped.get()));
                }
            }
            all.forEach(root -> ids.add(root.id()));
        }
        all.sort(Comparator.comparing(AssignedSplit::id));
        List<AssignedSplit> undivided = leaves(all, offsets, stored);
        return database instanceof DynamicSplits dynamic
                ? new KnownSplits(all, undivided, List.copyOf(ids), began(dynamic, stored.values()))
                : new KnownSplits(all, undivided, null, beganMillis);
    }

    /** Never the clock's own time: an exactly-once worker fails a starting task if a restart changes its config. */
    private long began(DynamicSplits database, Collection<SplitOffset> stored) {
        long earliest = stored.stream()
                .mapToLong(offset -> offset.metadata().beganMillis())
                .reduce(beganMillis, Math::min);
        return earliest < beganMillis || knownSplitIds != null
                ? earliest
                : database.lastCreationBy(Instant.ofEpochMilli(beganMillis)).toEpochMilli();
    }

    /** The ids that were known, here or in the stored list that outlives the connector, and are no longer listed. */
    private Set<String> missingFrom(List<AssignedSplit> listed, @Nullable SplitOffset storedKnownSplits) {
        Set<String> ids = new HashSet<>(
                storedKnownSplits == null
                        ? Set.of()
                        : storedKnownSplits.successors().keySet());
        ids.addAll(Objects.requireNonNullElse(knownSplitIds, List.of()));
        listed.forEach(root -> ids.remove(root.id()));
        return ids;
    }

    /**
     * A split that never stored a start has sent no rows, unless the connector reads its topics and so did not wait for
     * that. A successor's start is in its parent's offset.
     */
    private static boolean hasUnsentDrop(
            String split, DynamicSplits database, StoredOffsets offsets, boolean readsTopics) {
        Map<String, SplitOffset> stored = new HashMap<>();
        return leaves(List.of(new AssignedSplit(split, null, null)), offsets, stored).stream()
                .anyMatch(leaf -> {
                    SplitOffset offset = stored.get(leaf.id());
                    return offset == null
                            ? leaf.parent() != null || readsTopics
                            : !database.isPastDrop(offset.position().text())
                                    || !offset.reconciliation().pending().isEmpty();
                });
    }

    /** Offsets cannot be listed, so they are found from the roots down, and added to {@code stored} on the way. */
    private static List<AssignedSplit> leaves(
            List<AssignedSplit> roots, StoredOffsets offsets, Map<String, SplitOffset> stored) {
        List<AssignedSplit> leaves = new ArrayList<>();
        for (List<AssignedSplit> level = roots; !level.isEmpty(); ) {
            stored.putAll(offsets.splits(level.stream().map(AssignedSplit::id).toList()));
            List<AssignedSplit> below = new ArrayList<>();
            for (AssignedSplit split : level) {
                SplitOffset offset = stored.get(split.id());
                if (offset != null && offset.isDivided()) {
                    below.addAll(split.successors(offset));
                } else {
                    leaves.add(split);
                }
            }
            level = below;
        }
        leaves.sort(Comparator.comparing(AssignedSplit::id));
        return leaves;
    }

    private static AssignedSplit root(Split split) {
        return new AssignedSplit(split.id(), split.table(), null);
    }
}
