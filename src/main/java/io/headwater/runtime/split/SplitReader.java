package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.layout.Message;
import io.headwater.runtime.emit.Acknowledgements;
import io.headwater.runtime.emit.OffsetCommitBarrier;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.reconcile.Reconciler;
import io.headwater.spi.Position;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** A split's life in a task: resolve its offset, wait until that is committed if need be, stream, and hand over. */
final class SplitReader {
    private static final String WHY_IT_WAITS = " Rows wait, once, until the worker has stored this position, so that a"
            + " crash cannot move it. An exactly-once worker stores it at once, any other within its"
            + " offset.flush.interval.ms (60 s by default).";

    /** A start's record for the {@link StartJournal}, on its way to Kafka. */
    private record JournaledStart(Acknowledgements.Barrier barrier, OffsetTracker tracker) {}

    private final AssignedSplit split;
    private final StartJournal starts;
    private final boolean failsOnGap;
    private final RecordEmitter emitter;
    private final OffsetCommitBarrier commitBarrier;
    private final Reconciler reconciler;
    private final Consumer<SplitOffset> handOver;
    private final SplitFactory.SplitParts parts;

    /** Null while the split's offset is being resolved or committed, and once the split has been divided. */
    private SplitFactory.@Nullable Streaming streaming;

    private @Nullable JournaledStart journaled;
    private boolean started;

    /** The splits whose starts count in the journal until the worker has stored an offset of this one. */
    private final Set<String> unconfirmed = new HashSet<>();

    /**
     * @param parent the last offset of the split that this task has just divided into this one, if it has
     * @param handOver gets this split's last offset, once the successors that it names may start
     */
    SplitReader(
            AssignedSplit split,
            @Nullable SplitOffset parent,
            SplitFactory factory,
            OffsetCommitBarrier commitBarrier,
            Consumer<SplitOffset> handOver) {
        this.reconciler = factory.reconciler();
        this.split = split;
        this.starts = factory.starts();
        this.failsOnGap = factory.settings().onPositionLost() == HeadwaterConfig.OnPositionLost.FAIL;
        this.emitter = factory.emitter();
        this.commitBarrier = commitBarrier;
        this.handOver = handOver;
        this.parts = factory.open(split, this::advance);
        parts.scheduler
                .background()
                .run(
                        () -> parts.resolver.resolve(parent),
                        resolved -> begin(resolved, "start", "Starting." + resolved.notice()));
    }

    /** Does all that can be done without waiting. */
    private void advance() {
        if (journaled != null) {
            proceedIfJournaled(journaled);
        }
        SplitFactory.Streaming current = streaming;
        if (current == null || emitter.isClosed()) {
            return;
        }
        Map<String, Position> successors = current.stream().advance();
        if (successors.isEmpty()) {
            current.headroom().measureIfDue(current.tracker().offset().position());
            current.lookAhead().advance();
            reconciler.notice(current.reconciled());
        } else {
            stopStreaming();
            current.tracker().divide(successors);
            commit(current.tracker(), "divide", "Dividing into " + successors.size() + " splits.");
        }
    }

    private void begin(OffsetResolver.ResolvedStart resolved, String kind, String message) {
        OffsetTracker tracker = parts.tracker(resolved.offset());
        resolved.inferredTables().forEach(emitter::announceSchema);
        unconfirmed.addAll(resolved.readBack());
        if (resolved.awaits() == OffsetResolver.Awaits.JOURNAL) {
            journal(tracker, kind, message);
            return;
        }
        if (resolved.awaits() == OffsetResolver.Awaits.COMMIT) {
            commit(tracker, kind, message);
            return;
        }
        // These were stored after all, but the task that journaled them did not live to say so.
        confirm();
        boolean divides = resolved.offset().isDivided() && resolved.awaits() != OffsetResolver.Awaits.STORED;
        tracker.announce(
                tracker.status(kind, null, message), divides ? OutgoingRecord.Role.STATE : OutgoingRecord.Role.NOTICE);
        proceed(tracker);
    }

    /**
     * Sends the offset, and goes on only once the worker has committed it. After a crash, a start that depends on the
     * clock would otherwise come out later, and a divided split would send old changes after its successors' new ones.
     */
    private void commit(OffsetTracker tracker, String kind, String message) {
        tracker.announce(tracker.status(kind, null, message + WHY_IT_WAITS), OutgoingRecord.Role.STATE);
        Map<String, Object> sent = OffsetFormat.write(tracker.offset());
        tracker.whenEmitted(() -> commitBarrier.await(Map.of(StoredOffsets.SPLIT, split.id()), sent::equals, () -> {
            confirm();
            proceed(tracker);
        }));
    }

    /** Goes on once a first start can be read back from the status topic, or else once the worker has stored it. */
    private void journal(OffsetTracker tracker, String kind, String message) {
        tracker.announce(tracker.status(kind, null, message), OutgoingRecord.Role.STATE);
        unconfirmed.add(split.id());
        Message record = starts.carrying(split.id(), tracker.offset());
        tracker.whenEmitted(() -> {
            journaled = new JournaledStart(emitter.barrier(StartJournal.KIND, record), tracker);
            parts.scheduler.wakeup().wake();
            commitBarrier.await(Map.of(StoredOffsets.SPLIT, split.id()), stored -> true, () -> {
                journaled = null;
                confirm();
                proceedOnce(tracker);
            });
        });
    }

    private void proceedIfJournaled(JournaledStart start) {
        RecordMetadata written = start.barrier.passedAt();
        if (written == null) {
            parts.scheduler.wakeup().wakeSoon();
            return;
        }
        journaled = null;
        parts.scheduler.background().run(() -> starts.canReadBack(written), found -> {
            if (found) {
                proceedOnce(start.tracker);
            }
        });
    }

    private void confirm() {
        unconfirmed.forEach(id -> emitter.report(StartJournal.KIND, starts.stored(id), OutgoingRecord.Role.NOTICE));
        unconfirmed.clear();
    }

    private void proceedOnce(OffsetTracker tracker) {
        if (!started) {
            started = true;
            proceed(tracker);
        }
    }

    private void proceed(OffsetTracker tracker) {
        if (tracker.offset().isDivided()) {
            tracker.whenEmitted(() -> handOver.accept(tracker.offset()));
            return;
        }
        streaming = parts.streaming(tracker, lost -> recover(tracker.offset(), lost));
        reconciler.add(streaming.reconciled());
        parts.scheduler.wakeup().wake();
    }

    private void stopStreaming() {
        requireNonNull(streaming).lookAhead().end();
        reconciler.remove(streaming.reconciled());
        streaming = null;
    }

    private void recover(SplitOffset offset, SourceException lost) {
        if (failsOnGap) {
            throw lost;
        }
        requireNonNull(streaming).tracker().abandonTransaction();
        stopStreaming();
        String gap = "The position is lost: " + lost.getMessage()
                + " Taking a new snapshot, as on.position.lost=snapshot asks.";
        parts.scheduler
                .background()
                .run(() -> parts.resolver.afterGap(offset, lost), resolved -> begin(resolved, "gap", gap));
    }
}
