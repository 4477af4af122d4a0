package io.headwater.benchmark;

import java.util.List;

/** In the order in which they run. */
enum Scenario {
    COSMOS,
    NEO4J,
    STREAM,
    SNAPSHOT,
    UPDATES,
    FRESH,
    LOAD,
    WORKER,
    LATENCY,
    IDLE,
    RECONCILE,
    DOCUMENTS,
    COLLECTIONS,
    KEYS;

    /** These can read the same data again, in new JVMs. */
    static final List<Scenario> REPEATABLE = List.of(COSMOS, NEO4J, STREAM, SNAPSHOT, FRESH);

    /** The three runs at scale take as long as all the others. */
    static final List<Scenario> USUAL =
            List.of(COSMOS, NEO4J, STREAM, SNAPSHOT, UPDATES, FRESH, LOAD, WORKER, LATENCY, IDLE, RECONCILE);
}
