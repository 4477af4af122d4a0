package io.headwater.runtime.schedule;

import io.headwater.model.SourceException;
import io.headwater.spi.DatabaseType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a call through an outage, with backoff, until {@code retry.timeout}. */
public final class Retry {
    private static final Logger LOG = LoggerFactory.getLogger(Retry.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 10_000;

    private final String connector;
    private final DatabaseType type;
    private final Duration timeout;
    private final AtomicInteger failing = new AtomicInteger();
    private final AtomicLong retries = new AtomicLong();
    private volatile boolean ended;

    public Retry(String connector, DatabaseType type, Duration timeout) {
        this.connector = connector;
        this.type = type;
        this.timeout = timeout;
    }

    /** Blocks through the pauses between attempts. */
    public <T> T call(Supplier<T> work) throws InterruptedException {
        Call call = begin();
        List<T> result = new ArrayList<>();
        while (true) {
            Optional<Duration> pause = call.attempt(work, result::add);
            if (pause.isEmpty()) {
                return result.get(0);
            }
            Thread.sleep(pause.get().toMillis());
        }
    }

    Call begin() {
        return new Call();
    }

    /** The attempts at one call, for one thread at a time. */
    final class Call {
        private final long began = System.nanoTime();
        private int failures;

        /** Returns how long to pause before the next attempt, or nothing once {@code then} has got the result. */
        <T> Optional<Duration> attempt(Supplier<T> work, Consumer<T> then) throws InterruptedException {
            Duration pause = null;
            try {
                then.accept(work.get());
                if (failures > 0) {
                    LOG.info("{}: reading again after {} failed attempts", connector, failures);
                }
            } catch (RuntimeException e) {
                if (failures++ == 0) {
                    failing.incrementAndGet();
                }
                pause = pauseAfter(e, failures, Duration.ofNanos(System.nanoTime() - began));
            } finally {
                if (pause == null && failures > 0) {
                    failing.decrementAndGet();
                }
            }
            return Optional.ofNullable(pause);
        }
    }

    private Duration pauseAfter(RuntimeException error, int failures, Duration lasted) throws InterruptedException {
        // Drivers swallow interrupts, and fail in many ways when their client is closed during a call.
        if (ended) {
            throw new InterruptedException();
        }
        SourceException fault = SourceException.of(error, type::classify);
        if (fault.kind() != SourceException.Kind.OUTAGE) {
            throw fault;
        }
        if (lasted.compareTo(timeout) >= 0) {
            throw SourceException.fatal(
                    "Gave up after " + lasted.toSeconds() + " s of retries (retry.timeout): " + fault.getMessage()
                            + " Nothing is lost. End the outage and restart the task. If such outages are normal, then raise retry.timeout.");
        }
        retries.incrementAndGet();
        long ceiling = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures - 1, 10));
        long pause = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
        LOG.warn("{}: attempt {} failed, retrying in {} ms: {}", connector, failures, pause, fault.getMessage());
        return Duration.ofMillis(pause);
    }

    /** From now on a failed call ends as if it had been interrupted. */
    public void end() {
        ended = true;
    }

    public boolean inOutage() {
        return failing.get() > 0;
    }

    public long retries() {
        return retries.get();
    }
}
