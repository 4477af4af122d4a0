package io.headwater.runtime.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.record.RecordFactory;
import io.headwater.record.layout.Message;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.runtime.RuleInheritance;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.snapshot.IncrementalSnapshot;
import io.headwater.runtime.transaction.TransactionCounter;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands each of a feed's events to the split's snapshot and queues its records. */
public final class EventDispatcher {
    private final OffsetTracker tracker;
    private final IncrementalSnapshot snapshot;
    private final RecordFactory records;
    private final RecordEmitter emitter;
    private final HeadwaterConfig.OnDrop onDrop;
    private final Set<Operation> operations;
    private final boolean updatesHaveRows;
    private final boolean requiresImages;
    private final RuleInheritance inheritance;

    /** Null unless {@code record.transactions} is set. */
    private final @Nullable TransactionCounter transactions;

    private final StaleRowPolicy staleRows;

    public EventDispatcher(
            HeadwaterConfig settings,
            OffsetTracker tracker,
            IncrementalSnapshot snapshot,
            RecordFactory records,
            RecordEmitter emitter) {
        this.tracker = tracker;
        this.snapshot = snapshot;
        this.staleRows = new StaleRowPolicy(settings);
        this.records = records;
        this.emitter = emitter;
        this.onDrop = settings.onDrop();
        this.operations = settings.operations();
        this.updatesHaveRows = settings.updates().hasRow();
        this.requiresImages = settings.requiresImages();
        this.inheritance = new RuleInheritance(settings);
        this.transactions = new TransactionConfig(settings).enabled() ? new TransactionCounter(tracker, records) : null;
    }

    /** Sends the drops that the feed will not report, ahead of all that it does. */
    public void sendUnseenDrops() {
        for (Table table : tracker.offset().metadata().unseenDrops()) {
            tracker.takeUnseenDrop(table);
            dispatch(new Event.Drop(tracker.offset().position(), table, System.currentTimeMillis()));
        }
    }

    /** Whether a transaction may be open after this batch. */
    boolean leavesTransactionOpen(Batch batch) {
        return transactions != null && transactions.staysOpenAfter(batch);
    }

    void endBatch(Batch batch) {
        if (transactions != null && !transactions.staysOpenAfter(batch)) {
            transactions.end();
        }
    }

    void send(Event event) {
        // A notice stands for a write, which may be part of a transaction. No other event can be.
        if (transactions != null && !(event instanceof Event.Write || event instanceof Event.Notice)) {
            transactions.end();
        }
        dispatch(event);
    }

    private void dispatch(Event event) {
        if (event instanceof Event.Write write) {
            write(write);
        } else if (event instanceof Event.Drop drop) {
            moveRules(drop);
            String what = "Table " + drop.table() + " was dropped.";
            restructure(drop, "drop", drop.table(), what, drop.commitMillis(), null);
        } else if (event instanceof Event.Rename rename) {
            moveRules(rename);
            if (!rename.leaves() && !rename.arrives()) {
                return;
            }
            String what = "Table " + rename.from() + " was renamed to " + rename.to() + "."
                    + inheritance.describe(rename.to());
            Table arrival = rename.arrives() ? rename.to() : null;
            restructure(
                    rename,
                    "rename",
                    rename.leaves() ? rename.from() : rename.to(),
                    what,
                    rename.commitMillis(),
                    arrival);
        } else if (event instanceof Event.Recreate created) {
            restructure(
                    created,
                    "create",
                    created.table(),
                    "Table " + created.table() + " was created again.",
                    0,
                    created.table());
        } else if (event instanceof Event.Rekey rekey) {
            rekey(rekey);
        } else if (event instanceof Event.Gap gap) {
            snapshotAgain(gap, gap.table(), Method.SWEEP, "gap", gap.cause());
        } else if (event instanceof Event.Notice notice) {
            Message status = tracker.status(notice.kind(), notice.table(), notice.message());
            tracker.sendEvent(
                    notice.position(),
                    () -> List.of(status),
                    tracker.offset().snapshots(),
                    tracker.offset().reconciliation(),
                    OutgoingRecord.Role.NOTICE);
        }
    }

    private void moveRules(Event event) {
        RuleHistory before = tracker.offset().metadata().rules();
        tracker.changeRules(inheritance.after(event, before));
        tracker.whenEmitted(() -> inheritance.apply(event, before));
    }

    private void write(Event.Write write) {
        List<Change> wanted = write.changes();
        for (Change change : write.changes()) {
            if (operations.contains(change.operation())) {
                if (requiresImages) {
                    requireImage(change);
                }
                note(change);
            } else {
                wanted = wanted.stream()
                        .filter(other -> operations.contains(other.operation()))
                        .toList();
            }
        }
        for (Change change : write.superseded()) {
            note(change);
        }
        if (transactions == null) {
            tracker.sendChanges(write.position(), wanted, null);
        } else {
            transactions.send(write.position(), wanted);
        }
    }

    /** A snapshot takes a delta for a sign that readers have only a part of the row. */
    private void note(Change change) {
        snapshot.note(updatesHaveRows && change.delta() != null ? change.withoutDelta() : change);
    }

    private void requireImage(Change change) {
        if (change.before() == null
                && change.operation() != Operation.CREATE
                && !records.outbox().has(change.table())) {
            throw SourceException.fatal("The database has no old row for the change of " + change.table() + " at "
                    + Instant.ofEpochMilli(change.origin().commitMillis()) + ": it kept none, or that has expired. Have"
                    + " it keep old rows, and for longer than the connector can lag. Then set on.image.missing=send"
                    + " until the connector is past the changes that lack one.");
        }
    }

    private void restructure(
            Event event, String kind, Table table, String what, long commitMillis, @Nullable Table arrival) {
        List<Table> truncated = TableDrops.truncated(event, what, onDrop).stream()
                .filter(dropped -> !records.outbox().has(dropped))
                .toList();
        ReconcileState reconciliation = reconciliationAfter(event, what, arrival);
        boolean announces = !(event instanceof Event.Drop drop) || drop.announces();
        Message status = announces ? tracker.status(kind, table, what) : tracker.heartbeatStatus();
        Supplier<List<Message>> messages = () -> Stream.concat(
                        truncated.stream().map(dropped -> truncate(dropped, commitMillis)), Stream.of(status))
                .toList();
        SnapshotState snapshots = tracker.offset().snapshots();
        // Whatever is written under a dropped name from here on is in the feed.
        for (Table dropped : TableDrops.of(event)) {
            snapshot.cancel(dropped::equals);
            snapshots = snapshots.without(dropped);
        }
        if (arrival != null) {
            snapshot.cancel(arrival::equals);
            snapshots = snapshots.restarted(arrival);
        }
        tracker.sendEvent(event.position(), messages, snapshots, reconciliation, OutgoingRecord.Role.ROW);
        tracker.whenEmitted(() -> TableDrops.of(event).forEach(records::forget));
    }

    private Message truncate(Table table, long commitMillis) {
        Message truncate = records.truncate(table, commitMillis);
        emitter.announceSchema(table);
        return truncate;
    }

    /** Whatever a table was waiting for ends with its rows. */
    private ReconcileState reconciliationAfter(Event event, String what, @Nullable Table arrival) {
        ReconcileState state = tracker.offset().reconciliation();
        List<Table> arrivals = arrival == null ? List.of() : List.of(arrival);
        if (onDrop != HeadwaterConfig.OnDrop.DELETE) {
            for (Table table : Stream.concat(TableDrops.of(event).stream(), arrivals.stream())
                    .toList()) {
                state = state.without(table);
            }
            return state;
        }
        for (Table table : TableDrops.of(event)) {
            // A table that is replaced keeps its rows until the new ones have come, so that readers never see it empty.
            Method method = table.equals(arrival) ? Method.SWEEP : Method.CLEAR;
            state = staleRows.require(state, List.of(table), method, what, "on.drop=announce");
        }
        return staleRows.request(state, arrivals, Method.SWEEP);
    }

    /** The old keys are deleted first: a reader that goes by a part of the key would take a later delete for the row's own. */
    private void rekey(Event.Rekey rekey) {
        Table table = rekey.table();
        String what = "Table " + table + " " + rekey.cause() + ", which changes the keys of its records.";
        snapshotAgain(rekey, table, Method.CLEAR, "rekey", what);
    }

    private void snapshotAgain(Event event, Table table, Method method, String kind, String what) {
        SplitOffset before = tracker.offset();
        ReconcileState reconciliation =
                staleRows.require(before.reconciliation(), List.of(table), method, what, StaleRowPolicy.KEEP);
        Message notice = tracker.status(kind, table, what);
        snapshot.cancel(table::equals);
        tracker.sendEvent(
                event.position(),
                () -> List.of(notice),
                before.snapshots().restarted(table),
                reconciliation,
                OutgoingRecord.Role.NOTICE);
    }
}
