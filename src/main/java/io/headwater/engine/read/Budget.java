package io.headwater.engine.read;

import io.headwater.engine.config.Settings;
import java.util.ArrayList;
import java.util.List;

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
    record Slot(Object split, int rows, long takenAt) {}

    private final Agenda agenda;
    private final int queueBytes;
    private final int threads;
    private final int chunkRows;
    private final int rowsPerSecond;
    private final List<Slot> slots = new ArrayList<>();
    private int feeds = 1;
    private double nextChunkAt = Double.NEGATIVE_INFINITY;

    Budget(Settings settings, Agenda agenda) {
        this.agenda = agenda;
        this.queueBytes = settings.queueMaxBytes();
        this.threads = settings.snapshotThreads();
        this.rowsPerSecond = settings.snapshotRowsPerSecond();
        this.chunkRows = Math.min(settings.snapshotChunkRows(), rowsPerSecond > 0 ? rowsPerSecond : Integer.MAX_VALUE);
    }

    void shareAmong(int splits) {
        feeds = Math.max(1, splits);
    }

    int batchBytes() {
        return Math.max(LEAST_BYTES, queueBytes / 4 / feeds);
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

    boolean allowsChunk(Object split) {
        long taken = slots.stream()
                .filter(slot -> slot.split.equals(split) || !agenda.isDue(slot.takenAt + STALLED_MILLIS))
                .count();
        return taken < threads && slots.size() < threads * MOST_WITH_STALLED && agenda.isDue((long) nextChunkAt);
    }

    Slot take(Object split, int rows) {
        Slot slot = new Slot(split, rows, agenda.now());
        slots.add(slot);
        nextChunkAt = Math.max(nextChunkAt, (double) agenda.now()) + millisFor(rows);
        return slot;
    }

    void release(Slot slot, int rowsRead) {
        slots.remove(slot);
        nextChunkAt -= millisFor(slot.rows - rowsRead);
    }

    private double millisFor(int rows) {
        return rowsPerSecond == 0 ? 0 : rows * 1000.0 / rowsPerSecond;
    }
}
