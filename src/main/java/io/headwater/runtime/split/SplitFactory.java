package io.headwater.runtime.split;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.offset.SplitOffset;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.emit.SplitQueue;
import io.headwater.runtime.reconcile.ReconciledSplit;
import io.headwater.runtime.reconcile.Reconciler;
import io.headwater.runtime.reconcile.TruncateCheck;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.SplitScheduler;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.snapshot.IncrementalSnapshot;
import io.headwater.runtime.stream.EventDispatcher;
import io.headwater.runtime.stream.FeedCursor;
import io.headwater.runtime.stream.HeadroomGauge;
import io.headwater.runtime.stream.StreamReader;
import io.headwater.spi.Database;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.SnapshotOrder;
import java.util.function.Consumer;

/** Wires each split's parts together, and gives each part what it uses of the task's. */
record SplitFactory(
        HeadwaterConfig settings,
        Database database,
        SplitReaders.Host host,
        SchemaLoader schemas,
        StartJournal starts,
        RecordEmitter emitter,
        ReadBudget budget,
        Reconciler reconciler,
        TruncateCheck truncates,
        long beganMillis) {

    /** The parts that work from one position, until the split is divided or the position is lost. */
    record Streaming(
            OffsetTracker tracker,
            StreamReader stream,
            HeadroomGauge headroom,
            SchemaLookAhead lookAhead,
            ReconciledSplit reconciled) {}

    /** @param advance runs whenever the split may have something to do */
    SplitParts open(AssignedSplit split, Runnable advance) {
        return new SplitParts(split, host.clock().wakeup(advance));
    }

    final class SplitParts {
        final SplitScheduler scheduler;
        final OffsetResolver resolver;
        private final String id;
        private final SplitSource source;
        private final SplitQueue queue;

        private SplitParts(AssignedSplit split, WakeupClock.Wakeup wakeup) {
            id = split.id();
            source = database.open(id);
            scheduler = new SplitScheduler(wakeup, wakeup.wakingAfter(host.background()), budget);
            queue = new SplitQueue(id, emitter, host.activity(), wakeup::wake);
            resolver = new OffsetResolver(settings, split, database, source, host, schemas, starts, beganMillis);
        }

        OffsetTracker tracker(SplitOffset start) {
            return new OffsetTracker(
                    settings.connectorName(),
                    id,
                    start,
                    queue,
                    schemas.records(),
                    host.activity().of(id));
        }

        Streaming streaming(OffsetTracker tracker, Consumer<SourceException> positionLost) {
            TaskActivity.SplitActivity activity = host.activity().of(id);
            SnapshotOrder order = database instanceof SnapshotOrder ordered ? ordered : table -> 0;
            IncrementalSnapshot snapshot = new IncrementalSnapshot(
                    settings.connectorName(), source, order, tracker, schemas, activity, scheduler);
            EventDispatcher events = new EventDispatcher(settings, tracker, snapshot, schemas.records(), emitter);
            events.sendUnseenDrops();
            FeedCursor cursor = new FeedCursor(settings, source, tracker.offset(), schemas, truncates::require);
            StreamReader stream =
                    new StreamReader(settings, cursor, events, snapshot, tracker, activity, scheduler, positionLost);
            return new Streaming(
                    tracker,
                    stream,
                    new HeadroomGauge(source, activity, scheduler),
                    new SchemaLookAhead(
                            settings, id, source, this::secondFeed, tracker, queue, schemas, emitter, scheduler),
                    new ReconciledSplit(id, source, tracker, stream, snapshot, scheduler.wakeup()));
        }

        /** On a source of its own, since a source's snapshot reads depend on how far its feed has read. */
        private FeedCursor secondFeed(SplitOffset from) {
            return new FeedCursor(settings, database.open(id), from, schemas, truncates::require);
        }
    }
}
