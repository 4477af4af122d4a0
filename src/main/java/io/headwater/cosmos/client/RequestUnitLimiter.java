package io.headwater.cosmos.client;

import java.time.Duration;

/**
 * Limits a task's readers to a rate of request units, first come first served. A request's charge is known only
 * afterwards, so it reserves an estimate and corrects the difference later.
 */
final class RequestUnitLimiter {
    private static final double NANOS_PER_SECOND = 1e9;

    private final double unitsPerSecond;
    private long paidUntil = System.nanoTime();

    /** A rate of 0 is no limit. */
    RequestUnitLimiter(double unitsPerSecond) {
        this.unitsPerSecond = unitsPerSecond == 0 ? Double.POSITIVE_INFINITY : unitsPerSecond;
    }

    /** The most that one request should cost, so that the rate holds over seconds, not only on average. */
    double unitsPerRequest() {
        return unitsPerSecond / 2;
    }

    /** Returns how long to wait before the request. */
    synchronized Duration book(double units) {
        long now = System.nanoTime();
        long wait = Math.max(0, paidUntil - now);
        paidUntil = now + wait + nanos(units);
        return Duration.ofNanos(wait);
    }

    synchronized void settle(double booked, double charged) {
        paidUntil += nanos(charged - booked);
    }

    private long nanos(double units) {
        return (long) (units / unitsPerSecond * NANOS_PER_SECOND);
    }
}
