package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Table;
import io.headwater.model.TopicRepair;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.WrittenTables;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.settings.TableChange;
import io.headwater.spi.Database;
import io.headwater.spi.optional.SplitHandover.Share;
import io.headwater.spi.optional.TableScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers, table by table, the snapshots and reconciliations with which a split resumes. */
final class ResumedWork {
    private static final int TABLES_IN_NOTICE = 20;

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
    private final Map<Table, TableChange> repaired = new LinkedHashMap<>();
    private final Map<Table, TableChange> unrepaired = new LinkedHashMap<>();
    private final WrittenTables written;
    private final String presentScope;

    /** Null if all these splits own whole tables, so that a table has one former owner at most. */
    private final @Nullable Function<Table, List<Share>> shares;

    private final Set<Table> sweptForDrop = new HashSet<>();

    /** @param owners the offsets of this split and of those that owned its keys before, latest first */
    ResumedWork(
            String split,
            Map<String, SplitOffset> owners,
            @Nullable Function<Table, List<Share>> shares,
            Database database,
            StaleRowPolicy staleRows) {
        this.split = split;
        this.owners = owners;
        this.database = database;
        this.staleRows = staleRows;
        this.presentScope = database instanceof TableScope scoped ? scoped.scope() : "";
        owners.forEach(
                (id, offset) -> unfinishedByOwner.put(id, offset.snapshots().tables()));
        written = owners.values().stream()
                .map(offset -> offset.reconciliation().written())
                .reduce(WrittenTables.NONE, WrittenTables::union);
        this.shares = shares;
    }

    /** Whether other splits write, or wrote, to some of the same tables. */
    boolean sharesTables() {
        return shares != null;
    }

    /** The entries of {@code snapshot.again} that all of a table's former owners have honoured. */
    List<String> honouredTags(Table table) {
        return formerOffsets(table)
                .map(former -> former.metadata().tags())
                .reduce((some, others) -> some.stream().filter(others::contains).toList())
                .orElse(List.of());
    }

    /** Each former owner with its tables among these, which may be none. */
    Map<String, List<Table>> byFormerOwner(List<Table> tables) {
        Map<String, List<Table>> owned = new LinkedHashMap<>();
        owned.put(owners.keySet().iterator().next(), new ArrayList<>());
        tables.forEach(table -> ownersOf(table)
                .forEach(id ->
                        owned.computeIfAbsent(id, first -> new ArrayList<>()).add(table)));
        return owned;
    }

    /** Whether a feed has carried the table up to where this split goes on. */
    boolean wasCarried(Table table) {
        return formerOffsets(table)
                .map(former -> {
                    String scope = former.metadata().scope();
                    return scope == null
                            || !(database instanceof TableScope scoped)
                            || scope.equals(presentScope)
                            || scoped.covers(scope, table);
                })
                .reduce(Boolean::logicalAnd)
                .orElse(false);
    }

    /**
     * @param requested whether {@code snapshot.again} asks for the table
     * @param wantsSnapshots false if the user chose to start without one
     */
    void add(Table table, TableChange change, boolean requested, boolean wantsSnapshots) {
        boolean carried = wasCarried(table);
        boolean changed = change.repair() != TopicRepair.NONE && (carried || written.mayContain(table));
        // The drop would delete the rows that another owner has sent since.
        if (ownersOf(table).size() > 1
                && formerOffsets(table)
                        .anyMatch(former -> former.metadata().unseenDrops().contains(table))) {
            sweptForDrop.add(table);
        }
        if (requested
                || sweptForDrop.contains(table)
                || (wantsSnapshots && (changed || !carried))
                || (changed && carried && isSnapshotting(table))) {
            snapshotAgain(table);
            // The topic of a table that was excluded for a while lacks its deletes, unless it is a new topic.
            if (!carried && written.contains(table) && !change.movesTopic()) {
                returned.add(table);
            }
            if (changed) {
                repaired.put(table, change);
            }
        } else if (carried) {
            if (changed) {
                unrepaired.put(table, change);
            }
            // What was left to reconcile concerns the old topic.
            if (change.movesTopic()) {
                return;
            }
            if (shares == null) {
                resume(table);
            } else {
                resume(table, shares.apply(table), wantsSnapshots);
            }
        } else if (written.contains(table) && !change.movesTopic()) {
            unrepaired.put(table, new TableChange(TopicRepair.SWEEP, Set.of("the choice of tables"), false));
        }
    }

    /** Goes on where the table's former owner stopped. */
    private void resume(Table table) {
        SplitOffset former = formerOffsets(table).findFirst().orElseThrow();
        ReconcileState.Request request = former.reconciliation().pending().get(table);
        if (request != null) {
            pending.put(table, request);
        }
        // A comparison goes on from its checkpoint, which also knows the rows that it had found.
        if (!isSnapshotting(table)) {
            return;
        }
        SnapshotState.TableSnapshot snapshot = former.snapshots().inProgress().get(table);
        if (snapshot == null) {
            waiting.add(table);
        } else {
            inProgress.put(table, snapshot);
        }
    }

    /** Goes on where the former owner of each share stopped. */
    private void resume(Table table, List<Share> parts, boolean wantsSnapshots) {
        List<String> ranges = new ArrayList<>();
        SnapshotState.TableSnapshot unchanged = null;
        boolean untouched = true;
        for (Share share : parts) {
            String owner = share.owner();
            boolean unread = owner == null ? wantsSnapshots : isSnapshotting(owner, table);
            SnapshotState.TableSnapshot begun = unread && owner != null
                    ? offsetOf(owner).snapshots().inProgress().get(table)
                    : null;
            if (begun != null) {
                ranges.addAll(share.narrow(begun.ranges()));
                unchanged = parts.size() == 1 && ranges.equals(begun.ranges()) ? begun : null;
            } else if (unread) {
                ranges.add(share.wholeRange());
            }
            untouched &= unread && begun == null;
            // A split can have sent rows without storing an offset.
            if (unread && owner == null) {
                toSweep.add(table);
            }
        }
        ReconcileState.Request request = mainRequest(table);
        if (request != null && (request.method() != Method.COMPARE || ranges.isEmpty())) {
            pending.put(table, request);
        }
        // One owner's clear deletes what the others have sent since theirs.
        if (untouched || (parts.size() > 1 && request != null && request.method() == Method.CLEAR)) {
            waiting.add(table);
        } else if (!ranges.isEmpty()) {
            inProgress.put(table, unchanged != null ? unchanged : new SnapshotState.TableSnapshot(ranges, 0, -1));
        }
    }

    /** A clear before a sweep, and that before a comparison. A sweep looks up the rows that bear another's mark. */
    private ReconcileState.@Nullable Request mainRequest(Table table) {
        return formerOffsets(table)
                .flatMap(former ->
                        Stream.ofNullable(former.reconciliation().pending().get(table)))
                .min(Comparator.comparing(ReconcileState.Request::method))
                .orElse(null);
    }

    /** From the beginning, and with a sweep where there can be one. */
    private void snapshotAgain(Table table) {
        ReconcileState.Request request = mainRequest(table);
        if (request != null && request.method() != Method.COMPARE) {
            pending.put(table, request);
        }
        waiting.add(table);
        toSweep.add(table);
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
        return staleRows.request(requireRepairs(state), toSweep, Method.SWEEP);
    }

    private ReconcileState requireRepairs(ReconcileState before) {
        Map<TableChange, List<Table>> tables = new LinkedHashMap<>();
        repaired.forEach((table, change) ->
                tables.computeIfAbsent(change, first -> new ArrayList<>()).add(table));
        ReconcileState state = before;
        for (Map.Entry<TableChange, List<Table>> group : tables.entrySet()) {
            TableChange change = group.getKey();
            if (change.repair() != TopicRepair.SNAPSHOT) {
                state = staleRows.require(
                        state,
                        group.getValue(),
                        change.repair() == TopicRepair.CLEAR ? Method.CLEAR : Method.SWEEP,
                        "There is a change of " + String.join(" and ", change.settings()) + ". Unless you undo it, or"
                                + " set a new topic.prefix, it leaves rows behind.",
                        StaleRowPolicy.KEEP);
            }
        }
        return state;
    }

    /** Whether changed settings give any table a snapshot. */
    boolean repairsTopics() {
        return !repaired.isEmpty();
    }

    String notice() {
        return describe(repaired, "They get a new snapshot.")
                + describe(
                        unrepaired,
                        "Since start.from takes no snapshot, their earlier rows stay as they were sent, until you name them in snapshot.again.");
    }

    private static String describe(Map<Table, TableChange> changes, String outcome) {
        Set<String> settings = new TreeSet<>();
        changes.values().forEach(change -> settings.addAll(change.settings()));
        List<Table> named = changes.keySet().stream().limit(TABLES_IN_NOTICE).toList();
        int more = changes.size() - named.size();
        return changes.isEmpty()
                ? ""
                : " A change of " + String.join(" and ", settings) + " concerns the tables " + named
                        + (more > 0 ? " and " + more + " more. " : ". ") + outcome;
    }

    /** The drops that an earlier run found and did not get to send. */
    List<Table> unseenDrops() {
        return owners.entrySet().stream()
                .flatMap(owner -> owner.getValue().metadata().unseenDrops().stream()
                        .filter(table -> isTakenOver(owner.getKey(), table) && !sweptForDrop.contains(table)))
                .toList();
    }

    /**
     * A table that is not listed may only be hidden from the user, so no sweep of it goes on. If it was dropped, the
     * feed says so.
     */
    private void keepClearsOfDroppedTables(Set<Table> existing) {
        owners.forEach((id, offset) -> offset.reconciliation().pending().forEach((table, request) -> {
            if (request.method() == Method.CLEAR && !existing.contains(table) && isTakenOver(id, table)) {
                pending.put(table, request);
            }
        }));
    }

    /** Whether this split captures a table whose latest owner was that one. */
    private boolean isTakenOver(String owner, Table table) {
        return ownersOf(table).contains(owner)
                && database.owns(split, table)
                && (!(database instanceof TableScope scoped) || scoped.covers(presentScope, table));
    }

    private boolean isSnapshotting(Table table) {
        return ownersOf(table).stream().anyMatch(owner -> isSnapshotting(owner, table));
    }

    private boolean isSnapshotting(String owner, Table table) {
        return unfinishedByOwner.getOrDefault(owner, Set.of()).contains(table)
                && offsetOf(owner).reconciliation().methodOf(table) != Method.COMPARE;
    }

    private Stream<SplitOffset> formerOffsets(Table table) {
        return ownersOf(table).stream().map(this::offsetOf);
    }

    private SplitOffset offsetOf(String owner) {
        return requireNonNull(owners.get(owner));
    }

    /** The latest owners of this split's rows of a table. */
    private List<String> ownersOf(Table table) {
        return shares == null
                ? owners.keySet().stream()
                        .filter(id -> database.owns(id, table))
                        .limit(1)
                        .toList()
                : shares.apply(table).stream()
                        .flatMap(share -> Stream.ofNullable(share.owner()))
                        .distinct()
                        .toList();
    }
}
