package io.headwater.benchmark;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** One connector of each database with nothing to read, each in a worker of its own, all at the same time. */
final class IdleRuns {
    static final String TABLE = "Idle worker";
    static final String CORE = "% of a core";
    static final List<String> DATABASES = List.of("MongoDB", "Cosmos DB", "Neo4j");

    private static final Duration SETTLING = Duration.ofSeconds(15);
    private static final Duration MEASURING = Duration.ofSeconds(60);

    private record Idler(String name, Worker worker, Map<String, String> config, LongSupplier requests) {
        long cpu() {
            return Cpu.nanos(worker.program().handle());
        }
    }

    private IdleRuns() {}

    static void run(Bench bench) {
        Contender contender = Contender.HEADWATER_TYPED;
        Backlogs mongodb = bench.mongodb();
        mongodb.insert("idle", Shape.ORDINARY, 0, 1);
        try (Broker broker = Broker.start();
                Gateway cosmos = Gateway.start();
                StandIn neo4j = StandIn.start();
                LoopingProxy proxy = mongodb.loopingProxy()) {
            StandInRuns.orders(cosmos);
            List<Idler> idlers = List.of(
                    new Idler(
                            DATABASES.get(0),
                            launch(broker),
                            contender.mongodb(proxy.uri(), "idle", null),
                            proxy::requests),
                    new Idler(
                            DATABASES.get(1),
                            launch(broker),
                            contender.headwater(
                                    CosmosDbSourceConnector.class,
                                    StandInRuns.connection(cosmos, broker.bootstrapServers())),
                            () -> cosmos.log(request -> true).size()),
                    new Idler(
                            DATABASES.get(2),
                            launch(broker),
                            contender.headwater(Neo4jSourceConnector.class, neo4j.connection()),
                            () -> lastTransaction(neo4j)));
            try (Worker empty = launch(broker).awaitReady()) {
                measure(bench, idlers, empty.program().handle());
            } finally {
                idlers.forEach(idler -> idler.worker().close());
            }
        }
    }

    private static void measure(Bench bench, List<Idler> idlers, ProcessHandle empty) {
        List<Connector> connectors = new ArrayList<>();
        for (Idler idler : idlers) {
            connectors.add(
                    WorkerRuns.create(bench, idler.worker().awaitReady(), "idle" + connectors.size(), idler.config()));
        }
        Wait.sleep(SETTLING);
        long[] requests =
                idlers.stream().mapToLong(idler -> idler.requests().getAsLong()).toArray();
        long[] cpu = idlers.stream().mapToLong(Idler::cpu).toArray();
        long emptyCpu = Cpu.nanos(empty);
        Wait.sleep(MEASURING);
        bench.figures.put(TABLE, "No connector", CORE, 100.0 * (Cpu.nanos(empty) - emptyCpu) / MEASURING.toNanos());
        for (int i = 0; i < idlers.size(); i++) {
            Idler idler = idlers.get(i);
            bench.figures.put(TABLE, idler.name(), CORE, 100.0 * (idler.cpu() - cpu[i]) / MEASURING.toNanos());
            bench.figures.put(
                    TABLE,
                    idler.name(),
                    "Requests a minute",
                    (idler.requests().getAsLong() - requests[i]) * 60.0 / MEASURING.toSeconds());
        }
        connectors.forEach(Connector::awaitRunning);
    }

    /** With Kafka's own intervals, which the rig shortens. */
    private static Worker launch(Broker broker) {
        return WorkerRuns.spec(broker, Contender.HEADWATER_TYPED)
                .property("session.timeout.ms", "10000")
                .property("heartbeat.interval.ms", "3000")
                .property("offset.flush.interval.ms", "60000")
                .launch();
    }

    /** Transactions are numbered as they begin, reading ones too. */
    private static long lastTransaction(StandIn neo4j) {
        return neo4j
                .run("SHOW TRANSACTIONS YIELD transactionId, database WHERE database = 'neo4j' RETURN transactionId")
                .stream()
                .mapToLong(row -> Long.parseLong(row.get(0).asString().replaceAll(".*-", "")))
                .max()
                .orElseThrow();
    }
}
