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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes to one table at random, through every fault, and keeps the ledger. */
final class Writer {
    private static final int ROWS = 100;
    private static final int HOT_ROWS = 10;
    private static final int PURGED_ROWS = 15;
    private static final Duration PAUSE = Duration.ofMillis(150);

    final Subject subject;
    private final Random random;
    private final List<String> rows;
    private final AtomicLong clock = new AtomicLong();
    private List<String> backup;
    private volatile Ledger ledger = new Ledger();
    private CompletableFuture<Void> thread = CompletableFuture.completedFuture(null);
    private volatile boolean running;

    Writer(Subject subject, long seed) {
        this.subject = subject;
        this.random = new Random(seed);
        rows = new ArrayList<>(newNames(ROWS));
        backup = List.copyOf(rows);
        subject.insert(rows.stream().map(row -> Row.of(row, 0)).toList());
        expect(Set.of(Effect.SNAPSHOT, Effect.GAP));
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

    Ledger ledger() {
        return ledger;
    }

    /** After a check, while it is stopped. */
    void openNewLedger() {
        ledger = new Ledger();
    }

    void expect(Set<Effect> effects) {
        ledger.effects().addAll(effects);
    }

    synchronized void drop() {
        replaceTable(newNames(ROWS), subject::drop);
    }

    /** Rows that were deleted since the backup come back, and newer ones go. The next backup is of the table before this. */
    synchronized void restore() {
        List<String> restored = backup;
        backup = List.copyOf(rows);
        replaceTable(restored, subject::restore);
    }

    /** The other table has half of this one's rows. */
    synchronized void rename(Random choices) {
        List<String> names = Stream.concat(rows.stream().limit(ROWS / 2), newNames(ROWS / 2).stream())
                .toList();
        replaceTable(names, content -> subject.rename(content, choices));
    }

    /** Deletes many rows at once, and adds as many. */
    synchronized void purge() {
        Collections.shuffle(rows, random);
        delete(rows.subList(0, Math.min(PURGED_ROWS, rows.size())));
        List<String> names = newNames(PURGED_ROWS);
        List<Row> added = names.stream().map(row -> Row.of(row, clock.get())).toList();
        added.forEach(ledger::write);
        subject.insert(added);
        rows.addAll(names);
    }

    private void replaceTable(List<String> names, Function<List<Row>, Set<Effect>> fault) {
        long version = clock.incrementAndGet();
        List<Row> content = names.stream().map(row -> Row.of(row, version)).toList();
        rows.stream().filter(row -> !names.contains(row)).forEach(row -> ledger.delete(row, version));
        ledger.loaded().addAll(names);
        expect(fault.apply(content));
        if (!ledger.has(Effect.SNAPSHOT)) {
            content.forEach(ledger::write);
        }
        rows.clear();
        rows.addAll(names);
        Collections.shuffle(rows, random);
    }

    private synchronized void writeOne() {
        int kind = random.nextInt(10);
        // A few rows take half of the writes: order matters most there.
        int slot = random.nextInt(random.nextBoolean() ? HOT_ROWS : rows.size());
        if (kind == 0 && rows.size() > HOT_ROWS) {
            delete(rows.subList(slot, slot + 1));
            return;
        }
        if (kind == 1) {
            rows.addAll(slot, newNames(1));
        }
        Row row = Row.of(rows.get(slot), clock.incrementAndGet());
        ledger.write(row);
        commit(() -> subject.write(row));
    }

    /** Takes a view of {@link #rows}, and empties it. */
    private void delete(List<String> some) {
        long time = clock.incrementAndGet();
        some.forEach(row -> ledger.delete(row, time));
        commit(() -> subject.delete(List.copyOf(some)));
        some.clear();
    }

    private List<String> newNames(int count) {
        long time = clock.incrementAndGet();
        return IntStream.range(0, count).mapToObj(i -> "row" + time + "-" + i).toList();
    }

    private static void commit(Runnable write) {
        Wait.forThis("a write to commit").ignoreExceptions().until(() -> {
            write.run();
            return true;
        });
    }
}
