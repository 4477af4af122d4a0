package io.headwater.promises;

import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Seeded random writers, and their ledger. Each write but a delete gives its row a version that no other has. */
final class Writers implements AutoCloseable {
    private static final int THREADS = 2;
    private static final int HOT_ROWS = 10;

    private static final AtomicLong LAST_VERSION = new AtomicLong();

    private final Table table;
    private final int initialRows;
    private final boolean partialUpdates;
    private final AtomicLong begun = new AtomicLong();
    private final Set<String> existing = ConcurrentHashMap.newKeySet();
    private final Set<Long> versions = ConcurrentHashMap.newKeySet();
    private final Set<String> touched = ConcurrentHashMap.newKeySet();
    private final AtomicInteger deletes = new AtomicInteger();
    private final List<CompletableFuture<Void>> threads = new ArrayList<>();
    private volatile boolean running = true;
    private volatile Duration pause = Duration.ofMillis(20);

    private Writers(Table table, int initialRows, boolean partialUpdates) {
        this.table = table;
        this.initialRows = initialRows;
        this.partialUpdates = partialUpdates;
    }

    /** Inserts, replaces, updates and deletes. */
    static Writers ofEveryKind(Table table, int initialRows) {
        return new Writers(table, initialRows, true).start();
    }

    /** No partial updates: a feed may report those with a later state, and then they can't be counted. */
    static Writers countable(Table table, int initialRows) {
        return new Writers(table, initialRows, false).start();
    }

    /** Sets the time between a thread's writes. */
    Writers pausing(Duration time) {
        pause = time;
        return this;
    }

    Set<Long> versions() {
        return versions;
    }

    int deletes() {
        return deletes.get();
    }

    boolean touched(String name) {
        return touched.contains(name);
    }

    /** Waits for this many more writes. */
    void awaitMore(int writes) {
        long target = begun.get() + writes;
        Wait.forThis(writes + " more writes").until(() -> {
            threads.forEach(thread -> thread.getNow(null));
            return begun.get() >= target;
        });
    }

    /** Returns once the last write has committed, or throws what a writer threw. */
    void stop() {
        running = false;
        threads.forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        stop();
    }

    private Writers start() {
        table.rows().forEach(row -> existing.add((String) row.get("name")));
        for (int thread = 0; thread < THREADS; thread++) {
            int share = thread;
            threads.add(CompletableFuture.runAsync(() -> write(share), work -> new Thread(work, "writer").start()));
        }
        return this;
    }

    private void write(int share) {
        Random random = new Random(Long.getLong("seed", 1) * THREADS + share);
        // A tenth more than the table began with, so that some rows are new.
        int rows = initialRows * 11 / 10 / THREADS;
        while (running) {
            // A few rows, spread over the table, take half of the writes: order matters most there.
            int slot = random.nextBoolean() ? random.nextInt(HOT_ROWS) * (rows / HOT_ROWS) : random.nextInt(rows);
            write(Rows.name(slot * THREADS + share), random);
            Wait.sleep(pause);
        }
    }

    private void write(String name, Random random) {
        touched.add(name);
        begun.incrementAndGet();
        long version = LAST_VERSION.incrementAndGet();
        int kind = random.nextInt(4);
        if (existing.add(name)) {
            table.insert(List.of(Rows.random(name, version, random)));
        } else if (kind == 0) {
            table.delete(name);
            deletes.incrementAndGet();
            existing.remove(name);
            return;
        } else if (kind > 1 && partialUpdates) {
            table.update(name, Map.of("version", version, "flag", random.nextBoolean()));
        } else {
            table.replace(Rows.random(name, version, random));
        }
        versions.add(version);
    }
}
