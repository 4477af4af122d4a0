package io.headwater.runtime.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.SplitScheduler;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.snapshot.IncrementalSnapshot;
import io.headwater.spi.Batch;
import io.headwater.spi.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a split's feed, and advances its snapshot beside it, until the split is divided or the position is lost. */
public final class StreamReader {
    private static final long FIRST_PAUSE_MILLIS = 10;

    /** A feed that waits on the server hardly does so during a snapshot. If idle, it is read for each chunk, or after this. */
    private static final long CHUNK_PAUSE_MILLIS = 250;

    /** How far a database's clock may be ahead of the worker's. A feed that is never idle is judged by commit times. */
    private static final long CLOCK_SKEW_MILLIS = 2000;

    /** @param batch the number of the first batch that is read after the wait began */
    private record CatchUp(long batch, long millis, Runnable then) {}

    private final List<CatchUp> catchUps = new ArrayList<>();
    private final OffsetTracker tracker;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;
    private final ReadBudget budget;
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

    private boolean idle;
    private long fetchedAt;
    private long batchesSent;
    private long pause;
    private long heartbeatAt;

    public StreamReader(
            HeadwaterConfig settings,
            FeedCursor cursor,
            EventDispatcher events,
            IncrementalSnapshot snapshot,
            OffsetTracker tracker,
            TaskActivity.SplitActivity activity,
            SplitScheduler scheduler,
            Consumer<SourceException> positionLost) {
        this.cursor = cursor;
        this.events = events;
        this.snapshot = snapshot;
        this.tracker = tracker;
        this.activity = activity;
        this.wakeup = scheduler.wakeup();
        this.background = scheduler.background();
        this.budget = scheduler.budget();
        this.positionLost = positionLost;
        this.heartbeatMillis = settings.heartbeatInterval().toMillis();
        this.longestPause = settings.pollInterval().toMillis();
        this.fetchedAt = wakeup.now();
        this.heartbeatAt = fetchedAt + heartbeatMillis;
    }

    /** Does all that can be done without waiting. Returns the successors, once the split is to end here. */
    public Map<String, Position> advance() {
        FeedCursor.Fetched fetched = arrived;
        if (fetched != null && !emitting && !snapshot.holdsStream()) {
            arrived = null;
            // Successors can take over neither a snapshot in progress nor the rest of an event or a transaction.
            boolean divides = !fetched.successors().isEmpty()
                    && tracker.offset().snapshots().inProgress().isEmpty()
                    && tracker.offset().partial() == null
                    && !events.leavesTransactionOpen(fetched.batch());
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

        return Map.of();
    }

    /** Runs an action once every change that was made before this call has been emitted. */
    public void whenCaughtUp(Runnable then) {
        long next = batchesSent + (fetching || arrived != null ? 2 : 1);
        catchUps.add(new CatchUp(next, System.currentTimeMillis() + CLOCK_SKEW_MILLIS, then));
        wakeup.wake();
    }

    private void fetchIfDue() {
        if (fetching
                || arrived != null
                || !wakeup.isDue(fetchedAt + millisBetweenReads())
                || !budget.allowsBatch(wakeup)) {
            return;
        }
        fetching = true;
        int maxBytes = budget.batchBytes();
        background.run(() -> fetch(maxBytes), this::receive, failure -> {
            if (failure.kind() != SourceException.Kind.POSITION_LOST) {
                throw failure;
            }
            end();
            positionLost.accept(failure);
        });
    }

    private long millisBetweenReads() {
        if (snapshot.awaitsStream() || !catchUps.isEmpty()) {
            return Math.min(pause, FIRST_PAUSE_MILLIS);
        }
        return idle && pause == 0 && snapshot.isReading() ? CHUNK_PAUSE_MILLIS : pause;
    }

    /** Runs in the background. Reads nothing if other feeds have filled the budget while this job waited for a thread. */
    private Optional<FeedCursor.Fetched> fetch(int maxBytes) {
        if (!budget.hasRoomForBatch()) {
            return Optional.empty();
        }
        FeedCursor.Fetched fetched = cursor.fetch(maxBytes);
        budget.holdBatch(fetched.bytes());
        activity.hold(fetched.bytes());
        return Optional.of(fetched);
    }

    private void receive(Optional<FeedCursor.Fetched> read) {
        fetching = false;
        if (read.isEmpty()) {
            return;
        }
        FeedCursor.Fetched fetched = read.get();
        arrived = fetched;
        fetchedAt = wakeup.now();
        activity.lastReadNanos = System.nanoTime();
        idle = fetched.batch().events().isEmpty()
                && fetched.batch().readUpToMillis() == Batch.CAUGHT_UP
                && !fetched.batch().midTransaction();
        long longer = fetched.batch().events().isEmpty() ? pause * 2 : 0;
        pause = fetched.batch().pause() ? Math.min(longestPause, Math.max(FIRST_PAUSE_MILLIS, longer)) : 0;
    }

    private void send(FeedCursor.Fetched fetched) {
        Batch batch = fetched.batch();
        batch.events().forEach(events::send);
        tracker.endBatch(batch.end());
        events.endBatch(batch);
        snapshot.streamReached(batch.end());
        heartbeatIfDue();
        batchesSent++;
        for (CatchUp wait : List.copyOf(catchUps)) {
            if (batchesSent >= wait.batch && batch.readUpToMillis() >= wait.millis) {
                catchUps.remove(wait);
                tracker.whenEmitted(wait.then);
            }
        }
        emitting = true;
        tracker.whenEmitted(() -> {
            emitting = false;
            budget.releaseBatch(fetched.bytes());
            activity.hold(-fetched.bytes());
            activity.lagMillis = batch.lagMillis(System.currentTimeMillis());
            wakeup.wake();
        });
    }

    /**
     * Called only after a successful read, so a heartbeat also says that the database answers. A busy feed sends them
     * too, since a user's transform may drop all of its rows, and their offsets with them.
     */
    private void heartbeatIfDue() {
        if (wakeup.now() >= heartbeatAt) {
            heartbeatAt = wakeup.now() + heartbeatMillis;
            tracker.heartbeat();
        }
    }

    private void end() {
        snapshot.cancel(table -> true);
        cursor.closeIn(background);
    }
}
