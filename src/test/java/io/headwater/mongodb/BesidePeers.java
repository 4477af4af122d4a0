package io.headwater.mongodb;

import io.headwater.rig.Worker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Gives a class of tests a worker that also has the other MongoDB connectors, and each test a database. */
abstract class BesidePeers {
    static Worker worker;

    final Capture capture = new Capture();

    @BeforeAll
    static void start() {
        worker = Peer.startWorker();
    }

    @AfterAll
    static void stop() {
        worker.close();
    }

    @AfterEach
    void close() {
        capture.close();
    }
}
