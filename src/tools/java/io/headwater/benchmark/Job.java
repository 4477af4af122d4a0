package io.headwater.benchmark;

import java.time.Duration;
import java.util.Map;

/**
 * What a contender's JVM is asked to do.
 *
 * @param config a connector's, as a worker would take it; or that of a {@link BareDriver}
 * @param documents how many must be delivered, or 0 to read until {@code millis} of CPU are spent, compiling included
 * @param uncounted how many are delivered before the count begins. If there are any, the compilers' threads count too
 * @param profile where to write a flight recording, or null
 */
record Job(Map<String, String> config, int documents, long millis, int uncounted, String profile) {
    static Job all(Map<String, String> config, int documents) {
        return new Job(config, documents, 0, 0, null);
    }

    static Job secondHalf(Map<String, String> config, int documents) {
        return new Job(config, documents, 0, documents / 2, null);
    }

    static Job during(Map<String, String> config, Duration time) {
        return new Job(config, 0, time.toMillis(), 0, null);
    }

    Job profiled(String file) {
        return new Job(config, documents, millis, uncounted, file);
    }
}
