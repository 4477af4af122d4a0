package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.runtime.emit.OffsetCommitBarrier;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.emit.SplitQueue;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.snapshot.Context;
import io.headwater.runtime.stream.StreamReader;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A split's life in a task: find where it begins, have that stored if need be, follow it, and hand it over. */
final class SplitReader {
    private static final String WHY_IT_WAITS = " An exactly-once worker stores it at once, any other within its"
            + " offset.flush.interval.ms (60 s by default).";

    private record Streaming(StreamReader streamReader, SchemaLookAhead lookAhead, OffsetTracker tracker) {}

    private final AssignedSplit split;
    private final OffsetCommitBarrier commitBarrier;
    private final Consumer<List<AssignedSplit>> handOver;
    private final SplitSource source;
    private final Context context;
    private final SplitQueue queue;
    private final OffsetResolver resolver;

    /** Null while the split's beginning is found or stored, and once it has been divided. */
    private @Nullable Streaming streaming;

    /** @param handOver gets the splits that replace this one, once they may start */
    SplitReader(
            AssignedSplit split,
            WakeupClock clock,
            OffsetCommitBarrier commitBarrier,
            Function<WakeupClock.Wakeup, Context> contextOf,
            Consumer<List<AssignedSplit>> handOver) {
        this.split = split;
        this.commitBarrier = commitBarrier;
        this.handOver = handOver;
        this.context = contextOf.apply(clock.wakeup(this::advance));
        this.source = context.database().open(split.id());
        this.queue = new SplitQueue(split.id(), context.emitter(), context.activity(), context.wakeup()::wake);
        this.resolver = new OffsetResolver(split, source, context);
        context.background().run(resolver::resolve, resolved -> begin(resolved, "start", "Starting."));
    }

    /** Does all that can be done without waiting. */
    private void advance() {
        Streaming current = streaming;
        if (current == null || context.emitter().isClosed()) {
            return;
        }
        Map<String, Position> successors = current.streamReader.advance();
        current.lookAhead.advance();
        if (!successors.isEmpty()) {
            stopStreaming();
            current.tracker.divide(successors);
            store(current.tracker, "divide", "Dividing into " + successors.size() + " splits.");
        }
    }

    private void begin(OffsetResolver.ResolvedStart resolved, String kind, String message) {
        OffsetTracker tracker = new OffsetTracker(
                context.settings().connectorName(),
                split.id(),
                resolved.offset(),
                queue,
                context.records(),
                context.activity().of(split.id()));
        resolved.inferredTables().forEach(context.emitter()::announceSchema);
        if (resolved.awaitsCommit()) {
            store(tracker, kind, message);
            return;
        }
        if (!resolved.offset().isDivided()) {
            tracker.announce(tracker.status(kind, null, message), OutgoingRecord.Role.NOTICE);
        }
        proceed(tracker, resolved.requested());
    }

    /**
     * A start that depends on the clock would come out later after a crash, and a parent that ran again would send old
     * changes after its children's new ones. So nothing follows either until it is stored.
     */
    private void store(OffsetTracker tracker, String kind, String message) {
        String reason = " Rows wait, once, until the worker has stored this position, so that a crash cannot move it.";
        tracker.announce(tracker.status(kind, null, message + reason + WHY_IT_WAITS), OutgoingRecord.Role.STATE);
        Map<String, Object> sent = OffsetFormat.write(tracker.offset());
        tracker.whenEmitted(() -> commitBarrier.await(
                Map.of(StoredOffsets.SPLIT, split.id()), sent::equals, () -> proceed(tracker, Set.of())));
    }

    private void proceed(OffsetTracker tracker, Set<Table> requested) {
        if (tracker.offset().isDivided()) {
            context.activity().forget(split.id());
            handOver.accept(split.successors(tracker.offset()));
            return;
        }
        streaming = new Streaming(
                new StreamReader(
                        split.id(), source, tracker, requested, context, lost -> recover(tracker.offset(), lost)),
                new SchemaLookAhead(split.id(), source, tracker, queue, context),
                tracker);
        context.wakeup().wake();
    }

    private void stopStreaming() {
        requireNonNull(streaming).lookAhead.end();
        streaming = null;
    }

    private void recover(SplitOffset offset, SourceException lost) {
        if (context.settings().onPositionLost() == HeadwaterConfig.OnPositionLost.FAIL) {
            throw lost;
        }
        stopStreaming();
        String gap = "The position is lost: " + lost.getMessage() + " Copying again, as on.position.lost=snapshot"
                + " asks. Deletes in the gap are missing: the topics keep those rows.";
        context.background().run(() -> resolver.afterGap(offset), resolved -> begin(resolved, "gap", gap));
    }
}
