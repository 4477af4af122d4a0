package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task stops in the time that a worker gives it, in any state, and leaves nothing behind. */
class StopIT {
    /** The pools of the worker and the JVM, and those that a driver shares among all its clients. None grows with tasks. */
    private static final String SHARED =
            "(qtp|pool-|RMI |JMX |prometheus-|connector-thread-|task-thread-|StartAndStopExecutor|Scheduler-|Connector-Scheduler|ForkJoinPool|Keep-Alive|"
                    + "SourceTaskOffsetCommitter|reactor-|parallel-|boundedElastic-|cosmos-parallel-|.*-bounded-elastic-|BufferPoolPruner|globalEventExecutor|CompletableFutureDelay).*";

    /** Neo4j's driver has a nameless timer, which outlives its close until the last timeout that it was set has passed. */
    private static final String DRIVERS_TIMER = "Thread-\\d+ .*DelayedWorkQueue.*";

    private final Watched watched = Watched.shared();

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void inAnyState(Source source) throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/net/tcp")), "needs Linux to list connections");
        String name = Stack.name("stop");
        try (Source.Rigged rigged = source.open()) {
            rigged.insert(0, 300, "");
            Map<String, String> config = rigged.config(name, "snapshot.max.rows.per.second=5");
            // What a driver starts once for the whole JVM is there after this.
            assertThat(watched.worker().validate(config)).isEmpty();
            Set<Long> before = watched.threads().keySet();
            try (Connector connector = watched.worker().create(name, config)) {
                Consumer<String> stop = state -> {
                    connector.stop();
                    Wait.forThis("nothing to be left " + state)
                            .atMost(Duration.ofSeconds(20))
                            .untilAsserted(() -> {
                                assertThat(threadsSince(before))
                                        .filteredOn(thread -> !thread.matches(DRIVERS_TIMER))
                                        .isEmpty();
                                assertThat(watched.connectionsTo(
                                                rigged.network().port()))
                                        .as("connections")
                                        .isZero();
                            });
                    assertThat(watched.worker().log()).as(state).doesNotContain("Graceful stop of task " + name + "-");
                    rigged.network().heal();
                };

                awaitSnapshotting(connector);
                stop.accept("in a snapshot");

                awaitSnapshotting(connector);
                rigged.network().cut();
                connector.await("an outage", () -> watched.metric(connector, "connected") == 0);
                stop.accept("between retries");

                awaitSnapshotting(connector);
                rigged.network().blackHole();
                connector.await("a silence", () -> watched.metric(connector, "seconds_since_read") > 2);
                stop.accept("in a black hole");

                awaitSnapshotting(connector);
                rigged.network().blackHole();
                watched.worker().rest().call("POST", "/connectors/" + name + "/tasks/0/restart", null);
                connector.await("a new task", () -> watched.metric(connector, "events_read_total") == 0);
                stop.accept("while connecting");
                Wait.forThis("timers to end")
                        .atMost(Duration.ofSeconds(40))
                        .untilAsserted(() -> assertThat(threadsSince(before)).isEmpty());
            }
        }
    }

    private List<String> threadsSince(Set<Long> before) throws IOException {
        Map<Long, String> threads = watched.threads();
        threads.keySet().removeAll(before);
        return threads.values().stream()
                .filter(thread -> !thread.matches(SHARED))
                .toList();
    }

    private void awaitSnapshotting(Connector connector) {
        connector.resume();
        connector.await("a snapshot row", () -> watched.metric(connector, "events_read_total") > 0);
    }
}
