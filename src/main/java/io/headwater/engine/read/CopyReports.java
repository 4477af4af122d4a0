package io.headwater.engine.read;

import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Table;

/** Tells the log and the status topic how far a split's copies have come. */
final class CopyReports {
    private static final long EVERY_MILLIS = 10_000;

    private final Outlet outlet;
    private final Agenda.Alarm clock;
    private long progressAt;

    CopyReports(Outlet outlet, Agenda.Alarm clock) {
        this.outlet = outlet;
        this.clock = clock;
        this.progressAt = clock.now() + EVERY_MILLIS;
    }

    void started(Table table, CopyPlan plan) {
        report("snapshot-started", table, "Copying ", 0, plan.expectedRows());
        if (plan.skipped() != null) {
            outlet.announce(outlet.status("snapshot-skipped", table, plan.skipped()), Outgoing.Role.NOTICE);
        }
    }

    void progressIfDue() {
        if (clock.now() >= progressAt) {
            progressAt = clock.now() + EVERY_MILLIS;
            outlet.offset()
                    .copies()
                    .underWay()
                    .forEach((table, copy) ->
                            report("snapshot-progress", table, "Still copying ", copy.rowsDone(), copy.rowsExpected()));
        }
    }

    void done(Table table, long rows, long expected) {
        report("snapshot-done", table, "Copied ", rows, expected);
    }

    private void report(String kind, Table table, String verb, long done, long expected) {
        String message = verb + table + ": " + done + (expected < 0 ? "" : " of about " + expected) + " rows done.";
        outlet.announce(
                outlet.status(kind, table, message, done, expected < 0 ? null : expected), Outgoing.Role.NOTICE);
    }
}
