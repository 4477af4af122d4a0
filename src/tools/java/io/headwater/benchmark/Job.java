package io.headwater.benchmark;

import java.time.Duration;
import java.util.Map;

/**
 * What a contender's JVM is asked to do.
 *
 * @param config a connector's, as a worker would take it; or that of a {@link BareDriver}
 * @param documents how many must be delivered, or 0 to read until {@code millis} of CPU are spent, compiling included
 * @param profile where to write a flight recording, or null
 */
record Job(Map<String, String> config, int documents, long millis, String profile) {
    static Job all(Map<String, String> config, int documents) {
        return new Job(config, documents, 0, null);
    }

    static Job during(Map<String, String> config, Duration time) {
        return new Job(config, 0, time.toMillis(), null);
    }

    Job profiled(String file) {
        return new Job(config, documents, millis, file);
    }
}
