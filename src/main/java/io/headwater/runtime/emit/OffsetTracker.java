package io.headwater.runtime.emit;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.OpenTransaction;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.record.RecordFactory;
import io.headwater.record.Status;
import io.headwater.record.layout.Message;
import io.headwater.runtime.TaskActivity;
import io.headwater.spi.Chunk;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only class that changes a split's offset. Each call moves the offset and queues what is to be sent, with the
 * offset that resumes exactly after it. The split treats what is queued as sent, since the queue keeps its order.
 */
public final class OffsetTracker {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetTracker.class);

    private final String connector;
    private final String split;
    private final SplitQueue queue;
    private final RecordFactory records;
    private final TaskActivity.SplitActivity activity;

    /** For each table that is being compared, what to send for a row of its scan. */
    private final Map<Table, Function<Change, @Nullable Repair>> comparisons = new HashMap<>();

    private SplitOffset offset;
    private @Nullable Table lastWritten;

    public OffsetTracker(
            String connector,
            String split,
            SplitOffset offset,
            SplitQueue queue,
            RecordFactory records,
            TaskActivity.SplitActivity activity) {
        this.connector = connector;
        this.split = split;
        this.offset = offset;
        this.queue = queue;
        this.records = records;
        this.activity = activity;
        activity.snapshots = offset.snapshots();
        // After a gap, the queue may still hold progress updates of the abandoned snapshot.
        moveSnapshots(offset.snapshots());
    }

    /** The split's state once all that is queued has been sent. */
    public SplitOffset offset() {
        return offset;
    }

    /** Queues a write. {@code counted} is the transaction that is open after it, with its rows counted. */
    public void sendChanges(Position event, List<Change> changes, @Nullable OpenTransaction counted) {
        for (Change change : changes) {
            noteWritten(change.table());
        }
        SplitOffset before = offset;
        offset = counted == null ? before.at(event) : before.at(event).in(counted);
        queue.add(new QueueEntry.OfEvent(changes, List::of, before, offset, OutgoingRecord.Role.ROW));
    }

    public void beginTransaction(OpenTransaction transaction, Message begin) {
        offset = offset.in(transaction);
        queue.addBegin(new QueueEntry.OfStatus(begin, offset, OutgoingRecord.Role.ROW));
    }

    public void endTransaction(Message end) {
        offset = offset.in(null);
        queue.addEnd(new QueueEntry.OfStatus(end, offset, OutgoingRecord.Role.ROW));
    }

    /** The rest of an open transaction is lost with the position, so it gets no END. */
    public void abandonTransaction() {
        queue.abandonTransaction();
    }

    /** For an event that is no write. Its messages are made when their turn comes. */
    public void sendEvent(
            Position event,
            Supplier<List<Message>> messages,
            SnapshotState snapshotsAfter,
            ReconcileState reconciliationAfter,
            OutgoingRecord.Role role) {
        SplitOffset before = offset;
        queue.add(new QueueEntry.OfEvent(
                List.of(),
                messages,
                before,
                before.at(event).with(snapshotsAfter).with(reconciliationAfter),
                role));
        offset = before.at(event).with(reconciliationAfter);
        comparisons.keySet().removeIf(table -> !isComparing(table));
        moveSnapshots(snapshotsAfter);
    }

    public void endBatch(Position end) {
        offset = offset.passing(end);
    }

    public void changeRules(RuleHistory rules) {
        offset = offset.with(rules);
    }

    /** Takes a drop off the list of unseen ones. Only records that are queued from now on store that. */
    public void takeUnseenDrop(Table table) {
        List<Table> others = offset.metadata().unseenDrops().stream()
                .filter(other -> !other.equals(table))
                .toList();
        offset = offset.with(offset.metadata().withUnseenDrops(others));
    }

    public void planned(Table table, SnapshotPlan plan) {
        moveSnapshots(offset.snapshots().planned(table, plan));
        // A snapshot that leaves the rows out says nothing about which of them exist.
        if (plan.skipped() != null) {
            reconciled(table);
        }
    }

    public void changeReconciliation(ReconcileState next) {
        offset = offset.with(next);
    }

    public void reconciled(Table table) {
        comparisons.remove(table);
        changeReconciliation(offset.reconciliation().without(table));
    }

    /**
     * Has the split's snapshot scan a table, and send for each row only what {@code repairOf} gives.
     *
     * @param rest what an earlier scan has left, or null for all of the table
     */
    public void beginComparison(
            Table table, SnapshotState.@Nullable TableSnapshot rest, Function<Change, @Nullable Repair> repairOf) {
        comparisons.put(table, repairOf);
        SnapshotState snapshots = offset.snapshots();
        moveSnapshots(rest == null ? snapshots.restarted(table) : snapshots.resumed(table, rest));
    }

    public void cancelComparison(Table table) {
        comparisons.remove(table);
        moveSnapshots(offset.snapshots().without(table));
    }

    public boolean isComparing(Table table) {
        return offset.reconciliation().methodOf(table) == Method.COMPARE;
    }

    /** Queues a repair that is decided when its turn comes. It moves no offset: a restart finds from the topic what is left to do. */
    public void sendRepair(Supplier<@Nullable Repair> decision) {
        queue.add(new QueueEntry.OfRepair(decision, offset));
    }

    /** Queues a chunk's rows. {@code toSend} gives the change to send for a row, or null to skip it. */
    public void sendChunk(Table table, String range, Chunk chunk, Function<Change, @Nullable Change> toSend) {
        if (!chunk.rows().isEmpty()) {
            noteWritten(table);
        }
        SplitOffset before = offset;
        int mark = before.reconciliation().markOf(table);
        Function<Change, @Nullable Repair> repairOf =
                isComparing(table) ? requireNonNull(comparisons.get(table)) : null;
        int read = 0;
        for (Chunk.Row row : chunk.rows()) {
            int count = ++read;
            Position rest = row.rest();
            Change change = toSend.apply(row.change());
            if (change != null && repairOf != null) {
                sendRepair(() -> repairOf.apply(change));
            } else if (change != null) {
                queue.add(new QueueEntry.OfRow(
                        change, mark, () -> before.with(before.snapshots().advanced(table, range, rest, count))));
            }
        }
        moveSnapshots(before.snapshots().advanced(table, range, chunk.rest(), read));
    }

    public void divide(Map<String, Position> successors) {
        offset = offset.dividedInto(successors);
    }

    /** Sends a status record with the split's present state. */
    public void announce(Message status, OutgoingRecord.Role role) {
        queue.add(new QueueEntry.OfStatus(status, offset, role));
    }

    /** Logs a message, and sends it to the status topic. */
    public void notice(String kind, Table table, String message, @Nullable Long done, @Nullable Long expected) {
        announce(status(kind, table, message, done, expected), OutgoingRecord.Role.NOTICE);
    }

    /** Stores the offset of a split that has no row to send. */
    public void heartbeat() {
        announce(heartbeatStatus(), OutgoingRecord.Role.NOTICE);
    }

    public Message heartbeatStatus() {
        return records.status(new Status("heartbeat", split, null, "The feed answers.", null, null));
    }

    /** Runs the action once all that is queued now has been emitted. */
    public void whenEmitted(Runnable action) {
        queue.add(new QueueEntry.Action(action));
    }

    /** Makes a status record, and logs its message. */
    public Message status(String kind, @Nullable Table table, String message) {
        return status(kind, table, message, null, null);
    }

    public Message status(
            String kind, @Nullable Table table, String message, @Nullable Long done, @Nullable Long expected) {
        LOG.info("{} ({}): {}", connector, split, message);
        return records.status(new Status(kind, split, table, message, done, expected));
    }

    private void noteWritten(Table table) {
        if (!table.equals(lastWritten)) {
            lastWritten = table;
            changeReconciliation(offset.reconciliation()
                    .with(offset.reconciliation().written().with(table)));
        }
    }

    private void moveSnapshots(SnapshotState next) {
        offset = offset.with(next);
        whenEmitted(() -> activity.snapshots = next);
    }
}
