package io.headwater.runtime;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Operation;
import io.headwater.offset.SnapshotState;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a task's splits have been doing, for its metrics. Written by the poll thread, read by any. */
public final class TaskActivity {
    public final AtomicLong reconciledDeletes = new AtomicLong();
    public final AtomicLong reconciledRows = new AtomicLong();
    public final AtomicLong reconcileRecordsRead = new AtomicLong();
    public volatile long tablesToReconcile;

    private final Map<Operation, AtomicLong> sent = Stream.of(Operation.values())
            .collect(Collectors.toMap(operation -> operation, operation -> new AtomicLong()));
    private final Map<String, SplitActivity> splits = new ConcurrentHashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();

    public final class SplitActivity {
        public volatile long lagMillis;
        public volatile long lastReadNanos = System.nanoTime();
        public volatile SnapshotState snapshots = SnapshotState.NONE;

        /**
         * When the position expires if it moves no further, on the clock of {@link #seconds}. Headroom therefore also
         * shrinks while the task is paused.
         */
        private volatile double expiry = Double.NaN;

        /** Adds to the bytes that were read but not yet emitted, or subtracts if negative. On any thread. */
        public void hold(long bytes) {
            heldBytes.addAndGet(bytes);
        }

        public void measured(Optional<Duration> headroom) {
            expiry = headroom.map(left -> seconds() + left.toMillis() / 1e3).orElse(Double.NaN);
        }
    }

    public SplitActivity of(String split) {
        return splits.computeIfAbsent(split, id -> new SplitActivity());
    }

    public void forget(String split) {
        splits.remove(split);
    }

    public void count(Operation operation) {
        requireNonNull(sent.get(operation)).incrementAndGet();
    }

    public long sent(Operation operation) {
        return requireNonNull(sent.get(operation)).get();
    }

    public long heldBytes() {
        return heldBytes.get();
    }

    public double lagSeconds() {
        return splits.values().stream()
                .mapToDouble(split -> split.lagMillis / 1e3)
                .max()
                .orElse(0);
    }

    public double secondsSinceRead() {
        long now = System.nanoTime();
        return splits.values().stream()
                .mapToDouble(split -> (now - split.lastReadNanos) / 1e9)
                .max()
                .orElse(0);
    }

    public double headroomSeconds() {
        return splits.values().stream()
                .mapToDouble(split -> Math.max(0, split.expiry - seconds()))
                .filter(seconds -> !Double.isNaN(seconds))
                .min()
                .orElse(Double.NaN);
    }

    private static double seconds() {
        return System.nanoTime() / 1e9;
    }

    public long tablesToSnapshot() {
        return splits.values().stream()
                .mapToLong(split -> split.snapshots.tableCount())
                .sum();
    }

    /** The table snapshots that are in progress. */
    public Stream<SnapshotState.TableSnapshot> snapshots() {
        return splits.values().stream().flatMap(split -> split.snapshots.inProgress().values().stream());
    }
}
