package io.headwater.runtime.reconcile;

import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.snapshot.IncrementalSnapshot;
import io.headwater.runtime.stream.StreamReader;
import io.headwater.spi.SplitSource;
import java.util.Map;

/** What reconciliation uses of a split, for as long as that streams from one position. */
public final class ReconciledSplit {
    final String id;
    final SplitSource source;
    final OffsetTracker tracker;
    final StreamReader stream;
    final IncrementalSnapshot snapshot;
    final WakeupClock.Wakeup wakeup;

    /** When its tables are next compared, on the poll thread's clock. */
    long compareAt;

    boolean ended;

    private Map<Table, ReconcileState.Request> pendingSeen = Map.of();
    private int snapshotsSeen;

    public ReconciledSplit(
            String id,
            SplitSource source,
            OffsetTracker tracker,
            StreamReader stream,
            IncrementalSnapshot snapshot,
            WakeupClock.Wakeup wakeup) {
        this.id = id;
        this.source = source;
        this.tracker = tracker;
        this.stream = stream;
        this.snapshot = snapshot;
        this.wakeup = wakeup;
    }

    ReconcileState state() {
        return tracker.offset().reconciliation();
    }

    /** Whether a request has come or gone, or a table's snapshot has begun or ended, since the last call. */
    @SuppressWarnings("ReferenceEquality") // The map is immutable, and this is asked after every batch.
    boolean hasProgressed() {
        int snapshots = tracker.offset().snapshots().tableCount();
        boolean progressed = state().pending() != pendingSeen || snapshots != snapshotsSeen;
        pendingSeen = state().pending();
        snapshotsSeen = snapshots;
        return progressed;
    }
}
