package io.headwater.soak;

import io.headwater.rig.Wait;
import io.headwater.runtime.schedule.TaskThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Writes at random, through every fault, and keeps the ledger of what was committed. */
final class Writer {
    private static final int HOT_ROWS = 10;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Subject subject;
    private final Random random;
    private final List<String> loaded;
    private final List<String> rows;
    private final Set<Step> ledger = ConcurrentHashMap.newKeySet();
    private final AtomicLong clock = new AtomicLong();
    private CompletableFuture<Void> thread = CompletableFuture.completedFuture(null);
    private volatile boolean running;

    Writer(Subject subject, int initialRows, long seed) {
        this.subject = subject;
        this.random = new Random(seed);
        loaded = IntStream.range(0, initialRows).mapToObj(i -> "old" + i).toList();
        rows = new ArrayList<>(loaded);
        Collections.shuffle(rows, random);
        subject.load(loaded);
    }

    void start() {
        running = true;
        thread = CompletableFuture.runAsync(
                () -> {
                    while (running) {
                        writeOne();
                        Wait.sleep(PAUSE);
                    }
                },
                work -> TaskThreads.daemons("writer").newThread(work).start());
    }

    /** The version of the latest write that has begun. Throws what the writer threw. */
    long version() {
        thread.getNow(null);
        return clock.get();
    }

    void stop() {
        running = false;
        thread.join();
    }

    List<String> loaded() {
        return loaded;
    }

    Set<Step> ledger() {
        return ledger;
    }

    private void writeOne() {
        long version = clock.incrementAndGet();
        int kind = random.nextInt(10);
        // A few rows take half of the writes: order matters most there.
        int slot = random.nextInt(random.nextBoolean() ? HOT_ROWS : rows.size());
        if (kind == 0 && rows.size() > HOT_ROWS) {
            String row = rows.remove(slot);
            commit(() -> subject.delete(row));
            ledger.addAll(List.of(new Step(row, Step.DELETE), new Step(row, Step.TOMBSTONE)));
            return;
        }
        if (kind == 1) {
            rows.add(slot, "new" + version);
        }
        String row = rows.get(slot);
        commit(() -> subject.write(row, version));
        ledger.add(new Step(row, version));
    }

    private static void commit(Runnable write) {
        Wait.forThis("a write to commit").ignoreExceptions().until(() -> {
            write.run();
            return true;
        });
    }
}
