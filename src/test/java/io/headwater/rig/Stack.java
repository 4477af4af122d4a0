package io.headwater.rig;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The broker and the two workers that the tests of a JVM share, each started at first use. Tests keep apart by their
 * names, delete their connectors, and close none of these. A worker that a test left dead is brought back.
 *
 * <pre>{@code
 * try (Connector connector = Stack.exactlyOnce().create(Stack.name("orders"), config);
 *         TopicReader topic = Stack.broker().read("shop.db.orders")) {
 *     connector.await("three rows", () -> topic.replay().size() == 3);
 * }
 * }</pre>
 */
public final class Stack {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static Broker broker;
    private static Worker exactlyOnce;
    private static Worker atLeastOnce;

    private Stack() {}

    /** A name that no other test has: for a connector, a topic prefix or a table. */
    public static String name(String stem) {
        return stem + NAMES.incrementAndGet();
    }

    public static synchronized Broker broker() {
        if (broker == null) {
            broker = new Broker(Map.of()).awaitReady();
        } else if (!broker.program().isAlive()) {
            broker.restart();
        }
        return broker;
    }

    public static synchronized Worker exactlyOnce() {
        exactlyOnce = exactlyOnce == null ? spec().exactlyOnce().start() : revived(exactlyOnce);
        return exactlyOnce;
    }

    public static synchronized Worker atLeastOnce() {
        atLeastOnce = atLeastOnce == null ? spec().start() : revived(atLeastOnce);
        return atLeastOnce;
    }

    private static WorkerSpec spec() {
        return Worker.on(broker()).plugin(Plugins.debeziumTransforms());
    }

    private static Worker revived(Worker worker) {
        if (!worker.program().isAlive()) {
            worker.restart();
        }
        return worker;
    }
}
