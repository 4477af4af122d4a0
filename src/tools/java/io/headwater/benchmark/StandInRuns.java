package io.headwater.benchmark;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Broker;
import io.headwater.rig.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.bson.Document;

/** Cosmos DB and Neo4j: the real drivers, against the test rig's stand-ins. */
final class StandInRuns {
    static final String COSMOS = "Cosmos DB, 1 KB";
    static final String COSMOS_DEFAULT_PAGES = "Cosmos DB, in the SDK's default pages of 100";
    static final String NEO4J = "Neo4j, 8 properties";

    /** Pages of about 30 events. A request's own code is compiled only after thousands of them, as in a running worker. */
    private static final Map<String, String> SMALL_PAGES =
            Map.of("queue.max.bytes", "65536", BareDriver.PAGE_SETTING, "30");

    private static final int BACKLOG = 100_000;
    private static final int NODES_IN_TRANSACTION = 100;
    private static final String CREATE_PEOPLE = """
            UNWIND range($first, $last) AS i
            CREATE (:Person {code: '#' + right(toString(10000000 + i), 7), name: 'Person ' + i,
                email: 'person' + i + '@example.com', age: 18 + i % 60, score: i % 10000 / 100.0, active: i % 2 = 0,
                joined: datetime({epochSeconds: 1760000000 + i}), tags: ['web', 'returning']})
            """;

    private StandInRuns() {}

    static void cosmos(Bench bench) {
        try (Gateway gateway = Gateway.start();
                Broker broker = Broker.start()) {
            Container orders = orders(gateway);
            for (int i = 0; i < BACKLOG; i++) {
                Document order = Shape.ORDINARY.document(i);
                order.put("id", order.remove("_id").toString());
                order.put("placed", order.getDate("placed").toInstant().toString());
                orders.upsert(Json.print(order));
            }
            // Rows carry their digests, as by default. No comparison falls due.
            measure(
                    bench,
                    COSMOS,
                    "cosmos",
                    CosmosDbSourceConnector.class,
                    connection(gateway, broker.bootstrapServers()));
        }
    }

    static void neo4j(Bench bench) {
        try (StandIn server = StandIn.start(StandIn.Option.LONG_RUNNING)) {
            for (int first = 0; first < BACKLOG; first += NODES_IN_TRANSACTION) {
                server.run(CREATE_PEOPLE, Map.of("first", first, "last", first + NODES_IN_TRANSACTION - 1));
            }
            measure(bench, NEO4J, "neo4j", Neo4jSourceConnector.class, server.connection());
        }
    }

    static Container orders(Gateway gateway) {
        return gateway.createDatabase(Contender.DATABASE).createContainer("orders", 1, "/state");
    }

    static Map<String, String> connection(Gateway gateway, String brokers) {
        return Map.of(
                "kafka.bootstrap.servers",
                brokers,
                "cosmos.endpoint",
                gateway.endpoint(),
                "cosmos.key",
                gateway.readOnlyKey(),
                "cosmos.database",
                Contender.DATABASE,
                "cosmos.include",
                "orders");
    }

    private static void measure(
            Bench bench, String work, String name, Class<?> connector, Map<String, String> connection) {
        Map<String, String> settings = new HashMap<>(connection);
        settings.put("start.from", "earliest");
        for (Contender contender :
                bench.options.among(Contender.BARE, Contender.HEADWATER_JSON, Contender.HEADWATER_TYPED)) {
            // A worker that runs one database's connector has compiled for that one alone.
            bench.endJvms();
            Job backlog = Job.all(contender.headwater(connector, settings), BACKLOG);
            if (work.equals(COSMOS)) {
                bench.jvm(contender).repeat(with(backlog, SMALL_PAGES), Duration.ofSeconds(30), 3);
            }
            bench.jvm(contender).repeat(backlog, Duration.ofSeconds(12), 6);
            bench.figures.put(work, contender, bench.jvm(contender).repeat(backlog, Duration.ofSeconds(4), 3));
            bench.profile(name, contender, backlog);
            if (work.equals(COSMOS) && contender == Contender.BARE) {
                Job untuned = with(backlog, Map.of(BareDriver.PAGE_SETTING, "100"));
                bench.figures.put(
                        COSMOS_DEFAULT_PAGES,
                        contender,
                        bench.jvm(contender).repeat(untuned, Duration.ofSeconds(4), 3));
            }
        }
        bench.endJvms();
    }

    private static Job with(Job job, Map<String, String> settings) {
        Map<String, String> config = new HashMap<>(job.config());
        config.putAll(settings);
        return Job.all(config, BACKLOG);
    }
}
