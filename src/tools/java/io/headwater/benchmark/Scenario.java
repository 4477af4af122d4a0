package io.headwater.benchmark;

import java.util.List;

/** In the order in which they run. */
enum Scenario {
    COSMOS,
    NEO4J,
    STREAM,
    SNAPSHOT,
    UPDATES,
    LOAD,
    WORKER,
    LATENCY,
    IDLE,
    RECONCILE,
    DOCUMENTS,
    COLLECTIONS,
    KEYS;

    /** The three runs at scale take as long as all the others. */
    static final List<Scenario> USUAL =
            List.of(COSMOS, NEO4J, STREAM, SNAPSHOT, UPDATES, LOAD, WORKER, LATENCY, IDLE, RECONCILE);
}
