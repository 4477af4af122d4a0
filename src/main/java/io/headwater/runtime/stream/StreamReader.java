package io.headwater.runtime.stream;

import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.Status;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.snapshot.Context;
import io.headwater.runtime.snapshot.IncrementalSnapshot;
import io.headwater.spi.Batch;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows a split's feed from one position, with its snapshot beside it, until it is divided or the position is lost. */
public final class StreamReader {
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final long HEADROOM_EVERY_MILLIS = 60_000;

    private final String split;
    private final SplitSource source;
    private final OffsetTracker tracker;
    private final Context context;
    private final TaskActivity.SplitActivity activity;
    private final FeedCursor cursor;
    private final IncrementalSnapshot snapshot;
    private final EventDispatcher events;
    private final long heartbeatMillis;
    private final long longestPause;
    private final Consumer<SourceException> positionLost;

    private FeedCursor.@Nullable Fetched arrived;
    private boolean fetching;

    /** Whether the last batch is still in the split's queue. The next one waits, which bounds the memory. */
    private boolean emitting;

    private long fetchedAt;
    private long pause;
    private long heartbeatAt;

    private long headroomAt;

    public StreamReader(
            String split,
            SplitSource source,
            OffsetTracker tracker,
            Set<Table> requested,
            Context context,
            Consumer<SourceException> positionLost) {
        this.split = split;
        this.source = source;
        this.tracker = tracker;
        this.context = context;
        this.positionLost = positionLost;
        this.activity = context.activity().of(split);
        this.cursor = new FeedCursor(source, tracker.offset(), context);
        this.snapshot = new IncrementalSnapshot(source, tracker, context);
        this.events = new EventDispatcher(tracker, snapshot, requested, context);
        this.heartbeatMillis = context.settings().heartbeatInterval().toMillis();
        this.longestPause = context.settings().pollInterval().toMillis();
        this.fetchedAt = context.wakeup().now();
        this.headroomAt = fetchedAt;
        this.heartbeatAt = fetchedAt + heartbeatMillis;
    }

    /** Does all that can be done without waiting. Returns the successors, once the split is to end here. */
    public Map<String, Position> advance() {
        FeedCursor.Fetched fetched = arrived;
        if (fetched != null && !emitting && !snapshot.holdsStream()) {
            arrived = null;
            // Successors can take over neither a copy's ranges nor the rest of an event.
            boolean divides = !fetched.successors().isEmpty()
                    && tracker.offset().snapshots().inProgress().isEmpty()
                    && tracker.offset().partial() == null;
            if (!divides) {
                // The next batch is read while this one is sent.
                fetchIfDue();
            }
            send(fetched);
            if (divides) {
                end();
                return fetched.successors();
            }
        }
        snapshot.advance();
        fetchIfDue();
        measureHeadroomIfDue();
        return Map.of();
    }

    private void fetchIfDue() {
        long wait = snapshot.awaitsStream() ? Math.min(pause, FIRST_PAUSE_MILLIS) : pause;
        if (fetching
                || arrived != null
                || !context.wakeup().isDue(fetchedAt + wait)
                || !context.budget().allowsBatch(context.wakeup())) {
            return;
        }
        fetching = true;
        int maxBytes = context.budget().batchBytes();
        context.background().run(() -> fetch(maxBytes), this::receive, failure -> {
            if (failure.kind() != SourceException.Kind.POSITION_LOST) {
                throw failure;
            }
            end();
            positionLost.accept(failure);
        });
    }

    /** Runs in the background. Reads nothing if other feeds have filled the budget while this job waited for a thread. */
    private Optional<FeedCursor.Fetched> fetch(int maxBytes) {
        if (!context.budget().hasRoomForBatch()) {
            return Optional.empty();
        }
        FeedCursor.Fetched fetched = cursor.fetch(maxBytes);
        context.budget().holdBatch(fetched.bytes());
        context.activity().hold(fetched.bytes());
        return Optional.of(fetched);
    }

    private void receive(Optional<FeedCursor.Fetched> read) {
        fetching = false;
        if (read.isEmpty()) {
            return;
        }
        FeedCursor.Fetched fetched = read.get();
        arrived = fetched;
        fetchedAt = context.wakeup().now();
        activity.lastReadNanos = System.nanoTime();
        long longer = fetched.batch().events().isEmpty() ? pause * 2 : 0;
        pause = fetched.batch().pause() ? Math.min(longestPause, Math.max(FIRST_PAUSE_MILLIS, longer)) : 0;
    }

    private void send(FeedCursor.Fetched fetched) {
        Batch batch = fetched.batch();
        batch.events().forEach(events::send);
        tracker.endBatch(batch.end());
        snapshot.streamReached(batch.end());
        heartbeatIfDue();
        emitting = true;
        tracker.whenEmitted(() -> {
            emitting = false;
            context.budget().releaseBatch(fetched.bytes());
            context.activity().hold(-fetched.bytes());
            activity.lagMillis = batch.lagMillis(System.currentTimeMillis());
            context.wakeup().wake();
        });
    }

    /**
     * Only a read that succeeded leads here, so a heartbeat also says that the database answers. A busy feed sends them
     * too, since a user's transform may drop all of its rows, and their offsets with them.
     */
    private void heartbeatIfDue() {
        if (context.wakeup().now() >= heartbeatAt) {
            heartbeatAt = context.wakeup().now() + heartbeatMillis;
            Status heartbeat = new Status("heartbeat", split, null, "The feed answers.", null, null);
            tracker.announce(context.records().status(heartbeat), OutgoingRecord.Role.NOTICE);
        }
    }

    private void measureHeadroomIfDue() {
        if (context.wakeup().now() >= headroomAt) {
            headroomAt = Long.MAX_VALUE;
            Position position = tracker.offset().position();
            Consumer<Optional<Duration>> measured = headroom -> {
                activity.measured(headroom);
                headroomAt = context.wakeup().now() + HEADROOM_EVERY_MILLIS;
            };
            // A gauge is no reason to stop. What is really wrong shows in the feed.
            context.background()
                    .run(
                            () -> source.headroom(position.text()),
                            measured,
                            failure -> measured.accept(Optional.empty()));
        }
    }

    private void end() {
        snapshot.cancel(table -> true);
        cursor.closeIn(context.background());
    }
}
