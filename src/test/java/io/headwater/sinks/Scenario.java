package io.headwater.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.promises.Table;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What every recipe must come through. All pairs take each step together, and after it each sink equals its source. */
final class Scenario implements AutoCloseable {
    private static final int ROWS = 30;

    private final Worker worker;
    private final List<Pair> pairs;
    private final List<Connector> connectors = new ArrayList<>();

    Scenario(Worker worker, List<Pair> pairs) {
        this.worker = worker;
        this.pairs = pairs;
    }

    Scenario runAll() {
        return snapshot().drift().dropAndRestore().kill();
    }

    Scenario snapshot() {
        for (Pair pair : pairs) {
            pair.table().insert(Orders.range(0, ROWS, 0, pair.nests()));
            connectors.add(pair.startSource(worker));
        }
        for (Pair pair : pairs) {
            // A sink that came first would have the broker create the topic, with the broker's settings.
            await(
                    pair.topic(),
                    () -> assertThat(Stack.broker()
                                    .admin()
                                    .listTopics()
                                    .names()
                                    .toCompletionStage()
                                    .toCompletableFuture()
                                    .join())
                            .contains(pair.topic()));
            connectors.addAll(pair.startSink(worker));
        }
        return awaitEqual("the snapshot");
    }

    /** Inserts, updates and deletes, by newer versions of the application. */
    Scenario drift() {
        for (Pair pair : pairs) {
            Orders.range(0, 10, 1, pair.nests()).forEach(pair.table()::replace);
            pair.table().update(Orders.name(10), Map.of("paid", true, "total", 7L));
            pair.table().insert(Orders.range(ROWS, ROWS + 5, 2, pair.nests()));
            List.of(0, 11, ROWS).forEach(number -> pair.table().delete(Orders.name(number)));
        }
        return awaitEqual("updates and deletes");
    }

    /** The backup lacks some rows, and has older versions of others. Where nothing can be dropped, all rows are deleted. */
    Scenario dropAndRestore() {
        for (Pair pair : pairs) {
            Table table = pair.table();
            if (table.limits().contains(Table.Limit.NO_DROPS)) {
                table.purge(table.rows().stream()
                        .map(row -> (String) row.get("name"))
                        .toList());
            } else {
                table.drop();
            }
            table.insert(Orders.range(0, ROWS - 10, 0, pair.nests()));
        }
        return awaitEqual("a drop and a restore");
    }

    /** Kills the worker amid changes, and makes more while it is down. */
    Scenario kill() {
        pairs.forEach(pair -> Orders.range(0, 10, 2, pair.nests()).forEach(pair.table()::replace));
        worker.kill();
        for (Pair pair : pairs) {
            IntStream.range(5, 12).forEach(number -> pair.table().delete(Orders.name(number)));
            pair.table().insert(Orders.range(2 * ROWS, 2 * ROWS + 5, 1, pair.nests()));
        }
        worker.restart();
        return awaitEqual("a kill");
    }

    /** Waits until the assertions pass, and fails at once if any connector does. */
    void await(String what, Runnable assertions) {
        connectors.get(0).awaitAsserted(what, () -> {
            connectors.forEach(connector -> connector.status().failure().ifPresent(trace -> {
                throw new IllegalStateException(connector.name() + " failed: " + trace);
            }));
            assertions.run();
        });
    }

    private Scenario awaitEqual(String step) {
        for (Pair pair : pairs) {
            List<String> source = Orders.comparable(pair.table().rows().stream()
                    .<JsonNode>map(Json.MAPPER::valueToTree)
                    .toList());
            await(
                    "the sink of " + pair.topic() + " to equal its source after " + step,
                    () -> assertThat(Orders.comparable(pair.reader().apply(pair.topic())))
                            .containsExactlyElementsOf(source));
        }
        return this;
    }

    @Override
    public void close() {
        if (worker.program().isAlive()) {
            connectors.forEach(Connector::close);
        }
        pairs.forEach(pair -> pair.table().close());
    }
}
