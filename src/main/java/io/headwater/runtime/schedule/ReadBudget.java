package io.headwater.runtime.schedule;

import io.headwater.config.HeadwaterConfig;
import io.headwater.spi.PageSize;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits what a task reads at once. Half of {@code queue.max.bytes} goes to the feeds, each of which reads one batch
 * while it sends another, and half to the snapshot chunks in flight.
 */
public final class ReadBudget {
    private static final int LEAST_BYTES = 32 << 10;
    private static final int FIRST_CHUNK_ROWS = 128;

    /** A chunk that takes longer counts only against its own split, so that a slow split does not block the rest. */
    private static final long STALLED_MILLIS = 10_000;

    /** At most this many chunks per snapshot thread are in flight, stalled ones included. It bounds memory and load. */
    private static final int MOST_WITH_STALLED = 4;

    /** Permission to read one chunk or to make one plan. */
    public record Permit(WakeupClock.Wakeup split, int rows, long takenAt) {}

    private final WakeupClock clock;
    private final int queueBytes;
    private final int threads;
    private final int chunkRows;
    private final int rowsPerSecond;
    private final List<Permit> permits = new ArrayList<>();
    private final AtomicLong bytesInBatches = new AtomicLong();
    private final WaitQueue chunkWaiters;
    private final WaitQueue batchWaiters;
    private final WaitQueue lookAheadWaiters;
    private int feeds;
    private int lookAheads;
    private double nextChunkAt = Double.NEGATIVE_INFINITY;

    public ReadBudget(HeadwaterConfig settings, WakeupClock clock) {
        this.clock = clock;
        this.queueBytes = settings.queueMaxBytes();
        this.threads = settings.snapshotThreads();
        this.rowsPerSecond = settings.snapshotRowsPerSecond();
        this.chunkRows = settings.rowsPerRead();
        this.chunkWaiters = new WaitQueue(clock, this::hasRoomForChunk);
        this.batchWaiters = new WaitQueue(clock, this::hasRoomForBatch);
        this.lookAheadWaiters = new WaitQueue(clock, this::hasRoomForLookAhead);
    }

    public void addFeeds(int more) {
        feeds += more;
    }

    public int batchBytes() {
        return Math.max(LEAST_BYTES, queueBytes / 4 / Math.max(1, feeds));
    }

    public int chunkBytes() {
        return Math.max(LEAST_BYTES, queueBytes / 2 / threads);
    }

    /** A table's first chunk is short, since the size of its rows is not known yet. */
    public PageSize newChunkSize() {
        return new PageSize(FIRST_CHUNK_ROWS, chunkRows);
    }

    public int threads() {
        return threads;
    }

    public boolean allowsBatch(WakeupClock.Wakeup split) {
        return batchWaiters.admits(split, true);
    }

    /** On any thread. A batch has at least one event, so those of many feeds can be far larger than their shares. */
    public boolean hasRoomForBatch() {
        return bytesInBatches.get() < queueBytes;
    }

    /** On any thread. */
    public void holdBatch(long bytes) {
        bytesInBatches.addAndGet(bytes);
    }

    public void releaseBatch(long bytes) {
        bytesInBatches.addAndGet(-bytes);
        batchWaiters.wakeup().wake();
    }

    public boolean allowsChunk(WakeupClock.Wakeup split) {
        long taken = permits.stream()
                .filter(permit -> permit.split.equals(split) || !isStalled(permit))
                .count();
        return chunkWaiters.admits(split, taken < threads);
    }

    public Permit take(WakeupClock.Wakeup split, int rows) {
        Permit permit = new Permit(split, rows, clock.now());
        permits.add(permit);
        charge(rows);
        return permit;
    }

    public void release(Permit permit, int rowsRead) {
        permits.remove(permit);
        nextChunkAt -= millisFor(permit.rows - rowsRead);
        chunkWaiters.wakeup().wake();
    }

    /**
     * A schema look-ahead takes no permit, since the chunks that wait for the schema hold them all. It obeys the rate
     * limit.
     */
    public boolean beginLookAhead(WakeupClock.Wakeup split) {
        boolean admitted = lookAheadWaiters.admits(split, true);
        lookAheads += admitted ? 1 : 0;
        return admitted;
    }

    public void endLookAhead(int snapshotRowsRead) {
        lookAheads--;
        charge(snapshotRowsRead);
        lookAheadWaiters.wakeup().wake();
    }

    private boolean hasRoomForChunk() {
        return permits.stream().filter(permit -> !isStalled(permit)).count() < threads
                && permits.size() < threads * MOST_WITH_STALLED
                && chunkWaiters.wakeup().isDue((long) nextChunkAt);
    }

    private boolean hasRoomForLookAhead() {
        return lookAheads < threads && lookAheadWaiters.wakeup().isDue((long) nextChunkAt);
    }

    private boolean isStalled(Permit permit) {
        return chunkWaiters.wakeup().isDue(permit.takenAt + STALLED_MILLIS);
    }

    private void charge(int rows) {
        nextChunkAt = Math.max(nextChunkAt, (double) clock.now()) + millisFor(rows);
    }

    private double millisFor(int rows) {
        return rowsPerSecond == 0 ? 0 : rows * 1000.0 / rowsPerSecond;
    }
}
