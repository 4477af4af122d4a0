package io.headwater.engine;

import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.read.Assigned;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connector's work at one moment, from the database and the stored offsets.
 *
 * @param roots the database's splits, and those of dropped tables until their drop has been announced
 * @param leaves the same, with each divided split replaced by its successors
 * @param roster the roots' ids, where splits come and go with tables; null where they follow from the settings
 * @param beganMillis when the connector first ran
 */
record Listing(
        List<Assigned> roots,
        List<Assigned> leaves,
        @Nullable List<String> roster,
        long beganMillis) {
    /** Until the database has answered. */
    static Listing none(long beganMillis) {
        return new Listing(List.of(), List.of(), null, beganMillis);
    }

    Listing next(Database database, StoredOffsets offsets) {
        List<Assigned> all =
                new ArrayList<>(database.splits().stream().map(Listing::root).toList());
        Map<String, SplitOffset> stored = new HashMap<>(offsets.splits(List.of(StoredOffsets.NO_SPLIT)));
        for (String id : missingFrom(all, stored.get(StoredOffsets.NO_SPLIT))) {
            if (owesItsDrop(id, database, offsets)) {
                database.ofDroppedTable(id).map(Listing::root).ifPresent(all::add);
            }
        }
        all.sort(Comparator.comparing(Assigned::id));
        List<Assigned> undivided = leaves(all, offsets, stored);
        long began = stored.values().stream()
                .mapToLong(offset -> offset.terms().beganMillis())
                .reduce(beganMillis, Math::min);
        boolean comeAndGo = all.stream().allMatch(root -> root.table() != null);
        return new Listing(
                all, undivided, comeAndGo ? all.stream().map(Assigned::id).toList() : null, began);
    }

    /** The stored roster outlives the connector, and this listing may be newer than it. */
    private Set<String> missingFrom(List<Assigned> listed, @Nullable SplitOffset storedRoster) {
        Set<String> ids = new HashSet<>(
                storedRoster == null ? Set.of() : storedRoster.successors().keySet());
        roots.forEach(root -> ids.add(root.id()));
        listed.forEach(root -> ids.remove(root.id()));
        return ids;
    }

    /** A split that never stored a start has no readers to tell. A successor's start is in its parent's offset. */
    private static boolean owesItsDrop(String split, Database database, StoredOffsets offsets) {
        Map<String, SplitOffset> stored = new HashMap<>();
        return leaves(List.of(new Assigned(split, null, null)), offsets, stored).stream()
                .anyMatch(leaf -> {
                    SplitOffset offset = stored.get(leaf.id());
                    return offset == null
                            ? leaf.parent() != null
                            : !database.isPastDrop(offset.position().text());
                });
    }

    /** Offsets cannot be listed, so they are found from the roots down, and added to {@code stored} on the way. */
    private static List<Assigned> leaves(List<Assigned> roots, StoredOffsets offsets, Map<String, SplitOffset> stored) {
        List<Assigned> leaves = new ArrayList<>();
        for (List<Assigned> level = roots; !level.isEmpty(); ) {
            stored.putAll(offsets.splits(level.stream().map(Assigned::id).toList()));
            List<Assigned> below = new ArrayList<>();
            for (Assigned split : level) {
                SplitOffset offset = stored.get(split.id());
                if (offset != null && offset.isDivided()) {
                    below.addAll(split.successors(offset));
                } else {
                    leaves.add(split);
                }
            }
            level = below;
        }
        leaves.sort(Comparator.comparing(Assigned::id));
        return leaves;
    }

    private static Assigned root(Split split) {
        return new Assigned(split.id(), split.table(), null);
    }
}
