package io.headwater.engine.read;

import io.headwater.engine.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Shares out what a task may read at once. Half of {@code queue.max.bytes} goes to the feeds, each of which has one
 * batch on its way while it sends another, and half to the chunks in flight.
 */
final class Budget {
    private static final int LEAST_BYTES = 32 << 10;

    /** A chunk that takes longer keeps only its own split waiting, so that a slow split does not hold up the rest. */
    private static final long STALLED_MILLIS = 10_000;

    /** Times the threads. It bounds the memory and the load when all are slow. */
    private static final int MOST_WITH_STALLED = 4;

    /** A chunk in flight, or a plan being made. */
    record Slot(Agenda.Alarm split, int rows, long takenAt) {}

    private final Agenda agenda;
    private final int queueBytes;
    private final int threads;
    private final int chunkRows;
    private final int rowsPerSecond;
    private final List<Slot> slots = new ArrayList<>();
    private final AtomicLong bytesInBatches = new AtomicLong();
    private final Turns chunkTurns;
    private final Turns batchTurns;
    private final Turns lookAheadTurns;
    private int feeds;
    private int lookAheads;
    private double nextChunkAt = Double.NEGATIVE_INFINITY;

    Budget(Settings settings, Agenda agenda) {
        this.agenda = agenda;
        this.queueBytes = settings.queueMaxBytes();
        this.threads = settings.snapshotThreads();
        this.rowsPerSecond = settings.snapshotRowsPerSecond();
        this.chunkRows = Math.min(settings.snapshotChunkRows(), rowsPerSecond > 0 ? rowsPerSecond : Integer.MAX_VALUE);
        this.chunkTurns = new Turns(agenda, this::hasRoomForChunk);
        this.batchTurns = new Turns(agenda, this::hasRoomForBatch);
        this.lookAheadTurns = new Turns(agenda, this::hasRoomForLookAhead);
    }

    void addFeeds(int more) {
        feeds += more;
    }

    int batchBytes() {
        return Math.max(LEAST_BYTES, queueBytes / 4 / Math.max(1, feeds));
    }

    int chunkBytes() {
        return Math.max(LEAST_BYTES, queueBytes / 2 / threads);
    }

    int chunkRows() {
        return chunkRows;
    }

    int threads() {
        return threads;
    }

    boolean allowsBatch(Agenda.Alarm split) {
        return batchTurns.admits(split, true);
    }

    /** On any thread. A batch has at least one event, so those of many feeds can be far larger than their shares. */
    boolean hasRoomForBatch() {
        return bytesInBatches.get() < queueBytes;
    }

    /** On any thread. */
    void holdBatch(long bytes) {
        bytesInBatches.addAndGet(bytes);
    }

    void releaseBatch(long bytes) {
        bytesInBatches.addAndGet(-bytes);
        batchTurns.alarm().ring();
    }

    boolean allowsChunk(Agenda.Alarm split) {
        long taken = slots.stream()
                .filter(slot -> slot.split.equals(split) || !isStalled(slot))
                .count();
        return chunkTurns.admits(split, taken < threads);
    }

    Slot take(Agenda.Alarm split, int rows) {
        Slot slot = new Slot(split, rows, agenda.now());
        slots.add(slot);
        charge(rows);
        return slot;
    }

    void release(Slot slot, int rowsRead) {
        slots.remove(slot);
        nextChunkAt -= millisFor(slot.rows - rowsRead);
        chunkTurns.alarm().ring();
    }

    /** A {@link LookAhead} cannot wait for a slot, since the chunks that are held back have them. It keeps to the rate. */
    boolean beginLookAhead(Agenda.Alarm split) {
        boolean admitted = lookAheadTurns.admits(split, true);
        lookAheads += admitted ? 1 : 0;
        return admitted;
    }

    void endLookAhead(int snapshotRowsRead) {
        lookAheads--;
        charge(snapshotRowsRead);
        lookAheadTurns.alarm().ring();
    }

    private boolean hasRoomForChunk() {
        return slots.stream().filter(slot -> !isStalled(slot)).count() < threads
                && slots.size() < threads * MOST_WITH_STALLED
                && chunkTurns.alarm().isDue((long) nextChunkAt);
    }

    private boolean hasRoomForLookAhead() {
        return lookAheads < threads && lookAheadTurns.alarm().isDue((long) nextChunkAt);
    }

    private boolean isStalled(Slot slot) {
        return chunkTurns.alarm().isDue(slot.takenAt + STALLED_MILLIS);
    }

    private void charge(int rows) {
        nextChunkAt = Math.max(nextChunkAt, (double) agenda.now()) + millisFor(rows);
    }

    private double millisFor(int rows) {
        return rowsPerSecond == 0 ? 0 : rows * 1000.0 / rowsPerSecond;
    }
}
