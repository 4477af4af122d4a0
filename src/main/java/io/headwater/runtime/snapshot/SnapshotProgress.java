package io.headwater.runtime.snapshot;

import io.headwater.model.Table;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.SnapshotPlan;

/** Reports the progress of a split's snapshot to the log and the status topic. */
final class SnapshotProgress {
    private static final long EVERY_MILLIS = 10_000;

    private final OffsetTracker tracker;
    private final WakeupClock.Wakeup clock;
    private long progressAt;

    SnapshotProgress(OffsetTracker tracker, WakeupClock.Wakeup clock) {
        this.tracker = tracker;
        this.clock = clock;
        this.progressAt = clock.now() + EVERY_MILLIS;
    }

    void started(Table table, SnapshotPlan plan) {
        report("snapshot-started", table, "Snapshot started for ", 0, plan.expectedRows());
        if (plan.skipped() != null) {
            tracker.notice("snapshot-skipped", table, plan.skipped(), null, null);
        }
    }

    void progressIfDue() {
        if (clock.now() >= progressAt) {
            progressAt = clock.now() + EVERY_MILLIS;
            tracker.offset()
                    .snapshots()
                    .inProgress()
                    .forEach((table, snapshot) -> report(
                            "snapshot-progress",
                            table,
                            "Snapshot running for ",
                            snapshot.rowsDone(),
                            snapshot.rowsExpected()));
        }
    }

    void done(Table table, long rows, long expected) {
        report("snapshot-done", table, "Snapshot completed for ", rows, expected);
    }

    private void report(String kind, Table table, String verb, long done, long expected) {
        boolean compares = tracker.isComparing(table);
        if (compares && !kind.equals("snapshot-progress")) {
            return;
        }
        String message = (compares ? "Comparing " : verb) + table + ": " + done
                + (expected < 0 ? "" : " of about " + expected) + " rows done.";
        tracker.notice(compares ? "reconcile-progress" : kind, table, message, done, expected < 0 ? null : expected);
    }
}
