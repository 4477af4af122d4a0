package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.WrittenTables;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.spi.Database;
import io.headwater.spi.optional.TableScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers, table by table, the snapshots and reconciliations with which a split resumes. */
final class ResumedWork {
    private final String split;
    private final Map<String, SplitOffset> owners;
    private final Database database;
    private final StaleRowPolicy staleRows;
    private final Map<String, Set<Table>> unfinishedByOwner = new HashMap<>();
    private final List<Table> waiting = new ArrayList<>();
    private final Map<Table, SnapshotState.TableSnapshot> inProgress = new LinkedHashMap<>();
    private final Map<Table, ReconcileState.Request> pending = new LinkedHashMap<>();
    private final List<Table> toSweep = new ArrayList<>();
    private final List<Table> returned = new ArrayList<>();
    private final WrittenTables written;

    /** @param owners the offsets of this split and of those that owned its keys before, latest first */
    ResumedWork(String split, Map<String, SplitOffset> owners, Database database, StaleRowPolicy staleRows) {
        this.split = split;
        this.owners = owners;
        this.database = database;
        this.staleRows = staleRows;
        owners.forEach(
                (id, offset) -> unfinishedByOwner.put(id, offset.snapshots().tables()));
        written = owners.values().stream()
                .map(offset -> offset.reconciliation().written())
                .reduce(WrittenTables.NONE, WrittenTables::union);
    }

    @Nullable
    SplitOffset formerOwnerOf(Table table) {
        return owners.get(ownerOf(table));
    }

    /** Goes on where the table's former owner stopped. */
    void resume(Table table) {
        SplitOffset former = requireNonNull(formerOwnerOf(table));
        ReconcileState.Request request = former.reconciliation().pending().get(table);
        if (request != null) {
            pending.put(table, request);
        }
        // A comparison scans from the start again, since only its index knew which rows it had found.
        if (!isUnfinished(table) || (request != null && request.method() == Method.COMPARE)) {
            return;
        }
        SnapshotState.TableSnapshot snapshot = former.snapshots().inProgress().get(table);
        if (snapshot == null) {
            waiting.add(table);
        } else {
            inProgress.put(table, snapshot);
        }
    }

    /** For a table whose feed has had no gap, so that its topic stays right even without a sweep. */
    void snapshotAgain(Table table) {
        SplitOffset former = formerOwnerOf(table);
        ReconcileState.Request request =
                former == null ? null : former.reconciliation().pending().get(table);
        if (request != null && request.method() != Method.COMPARE) {
            pending.put(table, request);
        }
        waiting.add(table);
        toSweep.add(table);
    }

    /** For a table that the feed has not been carrying. If it once did, deletes are missing from the topic. */
    void snapshotAfterAbsence(Table table) {
        snapshotAgain(table);
        if (written.contains(table)) {
            returned.add(table);
        }
    }

    SnapshotState snapshots() {
        return new SnapshotState(waiting, inProgress);
    }

    /**
     * Throws if a topic would stay wrong.
     *
     * @param existing the split's tables that the database lists
     */
    ReconcileState reconciliation(List<Table> existing) {
        keepClearsOfDroppedTables(Set.copyOf(existing));
        long compared = owners.values().stream()
                .mapToLong(offset -> offset.reconciliation().comparedMillis())
                .min()
                .orElse(0);
        // An offset that does not say which tables have sent rows is taken to mean all that it covered.
        WrittenTables known = written.equals(WrittenTables.UNKNOWN) ? written.withAll(existing) : written;
        ReconcileState state = new ReconcileState(pending, compared, known);
        for (Map.Entry<Table, ReconcileState.Request> request : pending.entrySet()) {
            if (!staleRows.reconciles(request.getKey())) {
                state = state.without(request.getKey());
                if (request.getValue().method() != Method.COMPARE) {
                    state = staleRows.require(
                            state,
                            List.of(request.getKey()),
                            Method.SWEEP,
                            "A reconciliation has not finished.",
                            StaleRowPolicy.KEEP);
                }
            }
        }
        state = staleRows.require(
                state,
                returned,
                Method.SWEEP,
                "The settings capture a table again, or other rows of it.",
                StaleRowPolicy.KEEP);
        return staleRows.request(state, toSweep, Method.SWEEP);
    }

    /**
     * A table that is not listed may only be hidden from the user, so no sweep of it goes on. If it was dropped, the
     * feed says so.
     */
    private void keepClearsOfDroppedTables(Set<Table> existing) {
        owners.forEach((id, offset) -> offset.reconciliation().pending().forEach((table, request) -> {
            if (request.method() == Method.CLEAR
                    && !existing.contains(table)
                    && id.equals(ownerOf(table))
                    && database.owns(split, table)
                    && (!(database instanceof TableScope scoped) || scoped.covers(scoped.scope(), table))) {
                pending.put(table, request);
            }
        }));
    }

    private boolean isUnfinished(Table table) {
        return unfinishedByOwner.getOrDefault(ownerOf(table), Set.of()).contains(table);
    }

    private @Nullable String ownerOf(Table table) {
        return owners.keySet().stream()
                .filter(id -> database.owns(id, table))
                .findFirst()
                .orElse(null);
    }
}
