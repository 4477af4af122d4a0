package io.headwater.demo;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/** Sets what was written to a database against what was consumed from its topics. */
final class Ledger {
    /** A write counts as lost once later writes have been arriving for this long without it. */
    static final Duration GRACE = Duration.ofSeconds(30);

    /** A longer pause between two records is an outage, which says nothing about a loss. */
    private static final long LONGEST_PAUSE_MS = 2000;

    /** Every write is in exactly one of arrived, skipped, underway and lost. */
    record Counts(
            long written,
            long arrived,
            long skipped,
            long underway,
            long lost,
            long repeated,
            long repairs,
            long lagMs) {}

    private static final class Awaited {
        final Write write;
        final long writtenAt;
        boolean overtaken;
        long overtakenForMs;

        Awaited(Write write, long writtenAt) {
            this.write = write;
            this.writtenAt = writtenAt;
        }

        boolean isLost() {
            return overtakenForMs > GRACE.toMillis();
        }
    }

    private final LongSupplier millis;
    private final List<Awaited> awaited = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private long arrived;
    private long skipped;
    private long repeated;
    private long repairs;
    private long lagMs;
    private long lastArrival;

    Ledger(LongSupplier millis) {
        this.millis = millis;
    }

    void write(Write write, Runnable action) {
        write(List.of(write), action);
    }

    void write(List<Write> writes, Runnable action) {
        // Entered first, since a record may arrive before the database's reply does.
        List<Awaited> entries = writes.stream()
                .map(write -> new Awaited(write, millis.getAsLong()))
                .toList();
        synchronized (this) {
            awaited.addAll(entries);
        }
        try {
            action.run();
        } catch (RuntimeException e) {
            synchronized (this) {
                awaited.removeAll(entries);
            }
            throw e;
        }
    }

    /** A repair may concern a row that no write is awaited for, and is never a repeat. */
    synchronized void arrived(String name, boolean repair) {
        repairs += repair ? 1 : 0;
        boolean again = !seen.add(name);
        for (int i = 0; i < awaited.size(); i++) {
            if (awaited.get(i).write.name().equals(name)) {
                settle(i);
                return;
            }
        }
        repeated += again && !repair ? 1 : 0;
    }

    synchronized Counts counts() {
        long lost = awaited.stream().filter(Awaited::isLost).count();
        long oldestMs = awaited.stream()
                .filter(entry -> !entry.isLost())
                .findFirst()
                .map(entry -> millis.getAsLong() - entry.writtenAt)
                .orElse(0L);
        return new Counts(
                arrived + skipped + awaited.size(),
                arrived,
                skipped,
                awaited.size() - lost,
                lost,
                repeated,
                repairs,
                Math.max(lagMs, oldestMs));
    }

    private void settle(int index) {
        long now = millis.getAsLong();
        Awaited settled = awaited.remove(index);
        arrived++;
        lagMs = now - settled.writtenAt;
        List<Awaited> earlier = awaited.subList(0, index);
        earlier.removeIf(entry -> entry.write.skippable() && entry.write.row().equals(settled.write.row()));
        skipped += index - earlier.size();
        for (Awaited entry : earlier) {
            entry.overtakenForMs += entry.overtaken ? Math.min(now - lastArrival, LONGEST_PAUSE_MS) : 0;
            entry.overtaken = true;
        }
        lastArrival = now;
    }
}
