package io.headwater.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Sets what was written to a database against what was consumed from its topics. Each write has a name of its own. */
final class Ledger {
    /** A write counts as lost once a running connector has had this long to deliver it. */
    static final Duration GRACE = Duration.ofSeconds(30);

    /** Superseded writes were overwritten before a latest-version feed was read, and so never were in that feed. */
    record Counts(long written, long arrived, long superseded, long underway, long lost, long repeated, long lagMs) {}

    private record Write(long number, Instant time, String overwrites) {}

    private final Map<String, Write> pending = new LinkedHashMap<>();
    private final Set<String> arrived = new HashSet<>();
    private final Map<String, Write> superseded = new HashMap<>();
    private long written;
    private long repeated;
    private Duration lag = Duration.ZERO;
    private Instant lastDown = Instant.EPOCH;

    /** Makes a write that the feed has to report. */
    void write(String name, Runnable write) {
        overwrite(null, name, write);
    }

    /** Makes a write to this row, in a feed that need not report the row's earlier writes any more. */
    void overwrite(String row, String name, Runnable write) {
        // Entered first, since its record may arrive before the database's reply does.
        synchronized (this) {
            pending.put(name, new Write(++written, Instant.now(), row));
        }
        try {
            write.run();
        } catch (RuntimeException e) {
            synchronized (this) {
                pending.remove(name);
            }
            throw e;
        }
    }

    synchronized void arrived(String name) {
        Write write = pending.containsKey(name) ? pending.remove(name) : superseded.remove(name);
        if (write == null) {
            repeated += arrived.contains(name) ? 1 : 0;
            return;
        }
        arrived.add(name);
        lag = Duration.between(write.time(), Instant.now());
        pending.forEach((other, earlier) -> {
            if (write.overwrites() != null
                    && write.overwrites().equals(earlier.overwrites())
                    && earlier.number() < write.number()) {
                superseded.put(other, earlier);
            }
        });
        pending.keySet().removeIf(superseded::containsKey);
    }

    synchronized void connectorIsDown(Instant now) {
        lastDown = now;
    }

    synchronized Counts counts(Instant now) {
        Instant due = now.minus(GRACE);
        long lost = lastDown.isAfter(due)
                ? 0
                : pending.values().stream()
                        .filter(write -> write.time().isBefore(due))
                        .count();
        long oldestMs = pending.values().stream()
                .findFirst()
                .map(write -> Duration.between(write.time(), now).toMillis())
                .orElse(0L);
        return new Counts(
                arrived.size() + superseded.size() + pending.size(),
                arrived.size(),
                superseded.size(),
                pending.size() - lost,
                lost,
                repeated,
                Math.max(lag.toMillis(), oldestMs));
    }
}
