package io.headwater.runtime.reconcile;

import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.record.Status;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.schedule.WakeupClock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reports one reconciliation to the status topic, the log and the metrics, and stores that it is done. */
final class ReconcileProgress {
    private static final long EVERY_MILLIS = 10_000;

    private final List<ReconcileTarget> targets;
    private final Table firstTable;
    private final RecordFactory records;
    private final TaskActivity activity;
    private final WakeupClock.Wakeup clock;
    private final Map<Table, Long> rows = new HashMap<>();
    private final Map<Table, Long> deletes = new HashMap<>();
    private long recordsRead;
    private long progressAt;

    ReconcileProgress(
            List<ReconcileTarget> targets, RecordFactory records, TaskActivity activity, WakeupClock.Wakeup clock) {
        this.targets = targets;
        this.firstTable = targets.get(0).table();
        this.records = records;
        this.activity = activity;
        this.clock = clock;
        this.progressAt = clock.now() + EVERY_MILLIS;
    }

    Status started() {
        return status("reconcile-started", "Reading the topic of " + firstTable + " to reconcile it.");
    }

    Status scanning() {
        return status("reconcile-progress", "Comparing " + firstTable + " with its topic.");
    }

    Status verifying() {
        return status("reconcile-progress", "Checking the topic of " + firstTable + " for stale rows.");
    }

    void indexed(long read, long left) {
        activity.reconcileRecordsRead.addAndGet(read - recordsRead);
        recordsRead = read;
        if (clock.now() >= progressAt) {
            progressAt = clock.now() + EVERY_MILLIS;
            OffsetTracker tracker = targets.get(0).split().tracker;
            String message = "Reconciling " + firstTable + ": " + read + " records of its topic read.";
            tracker.notice("reconcile-progress", firstTable, message, read, read + left);
        }
    }

    void resumed(ReconcileTarget target, SnapshotState.TableSnapshot scan) {
        OffsetTracker tracker = target.split().tracker;
        String message = "The comparison of " + target.table() + " goes on after "
                + (scan.ranges().isEmpty() ? "its scan." : scan.rowsDone() + " rows.");
        tracker.notice("reconcile-progress", target.table(), message, null, null);
    }

    void sentRow(Table table) {
        rows.merge(table, 1L, Long::sum);
        activity.reconciledRows.incrementAndGet();
    }

    void sentDelete(Table table) {
        deletes.merge(table, 1L, Long::sum);
        activity.reconciledDeletes.incrementAndGet();
    }

    /** The counts are a table's, so only the first of its splits reports them. */
    void finished(long foreignRecords) {
        for (ReconcileTarget target : targets) {
            Table table = target.table();
            OffsetTracker tracker = target.split().tracker;
            long sent = Objects.requireNonNullElse(rows.remove(table), 0L);
            long deleted = Objects.requireNonNullElse(deletes.remove(table), 0L);
            String message = "Reconciled " + table + ": " + deleted + " stale rows deleted, " + sent + " rows sent."
                    + (foreignRecords == 0 ? "" : " Other writers' records were left alone: " + foreignRecords + ".");
            Status status = new Status("reconcile-done", target.split().id, table, message, sent + deleted, null);
            tracker.reconciled(table);
            tracker.announce(
                    sent + deleted == 0
                            ? records.status(status)
                            : tracker.status(status.kind(), table, message, status.rowsDone(), null),
                    OutgoingRecord.Role.NOTICE);
            // A dropped table was forgotten at its drop, but its deletes have needed it again.
            if (target.request().method() == ReconcileState.Method.CLEAR
                    && !tracker.offset().snapshots().contains(table)) {
                tracker.whenEmitted(() -> records.forget(table));
            }
            target.split().wakeup.wake();
        }
    }

    private Status status(String kind, String message) {
        return new Status(kind, StoredOffsets.NO_SPLIT, firstTable, message, null, null);
    }
}
