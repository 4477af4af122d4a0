package io.headwater.benchmark;

/** What one run cost. */
record Reading(long events, long wallNanos, long cpuNanos, long allocated) {
    static final Reading NONE = new Reading(0, 0, 0, 0);

    Reading plus(Reading other) {
        return new Reading(
                events + other.events,
                wallNanos + other.wallNanos,
                cpuNanos + other.cpuNanos,
                allocated + other.allocated);
    }

    double microsPerEvent() {
        return cpuNanos / 1e3 / events;
    }

    double kilobytesPerEvent() {
        return allocated / 1e3 / events;
    }

    double eventsPerSecond() {
        return events * 1e9 / wallNanos;
    }

    double percentOfCore() {
        return 100.0 * cpuNanos / wallNanos;
    }
}
