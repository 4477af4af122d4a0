package io.headwater.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import io.headwater.audit.AuditProcess;
import io.headwater.cosmos.PromisedContainer;
import io.headwater.cosmos.TestAccount;
import io.headwater.mongodb.PromisedCollection;
import io.headwater.neo4j.PromisedLabel;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.promises.Table;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Json;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Plugins;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkConnector;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.types.Decimal128;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The recipes for PostgreSQL and for a MongoDB replica, through the real sinks into the real servers. */
class DatabaseSinksIT {
    private static final String HEX = "65f0a1b2c3d4e5f600000001";
    private static final String UUID = "00000000-0000-4000-8000-000000000001";
    private static final String LONG_ID = IntStream.range(0, 3000)
            .mapToObj(i -> Integer.toString(i * 7919, 36))
            .collect(Collectors.joining());
    private static final List<String> IDS = List.of(
            "{$oid: '" + HEX + "'}",
            "'" + HEX + "'",
            "{$numberLong: '5'}",
            "'5'",
            "{$uuid: '" + UUID + "'}",
            "''",
            "null",
            "{a: 1, b: {$numberLong: '2'}}",
            "{$date: 0}",
            "{$numberDecimal: '1.10'}",
            "'a\\u0000b'",
            "'" + LONG_ID + "'");

    private final MongoDeployment mongo = MongoDeployment.shared();
    private final MongoDatabase shop = mongo.client().getDatabase(Stack.name("shop"));
    private final MongoDatabase replica = mongo.client().getDatabase(Stack.name("replica"));
    private final MongoCollection<BsonDocument> orders = shop.getCollection("orders", BsonDocument.class);
    private Postgres postgres;

    @BeforeEach
    void startPostgres() throws IOException {
        postgres = new Postgres();
    }

    @AfterEach
    void close() {
        shop.drop();
        replica.drop();
        if (postgres != null) {
            postgres.close();
        }
    }

    @Test
    void dirtyDocumentsArriveInPostgreSql() throws IOException {
        List<BsonDocument> dirty = dirtyOrders();
        orders.insertMany(dirty.subList(0, 3));
        shop.getCollection("customers" + "_of_the_shop".repeat(5))
                .insertOne(Document.parse("{_id: {$oid: '" + HEX + "'}, name: 'Ada'}"));
        ConnectorFile file = Pair.file("postgresql-from-mongodb").on(Stack.broker());
        String table = "sql_mongo_" + shop.getName() + "_orders";
        String customers = "sql_mongo_" + shop.getName() + "_customers";

        try (Worker worker =
                Worker.on(Stack.broker()).standalone().plugin(jdbcSink()).start()) {
            Connector source =
                    worker.create(file.name(), file.with(connection()).config());
            Connector sink = worker.create(
                    "sink",
                    Pair.file("postgresql-sink").with(postgres.connection()).config());
            Runnable awaitCount = () -> sink.awaitAsserted("every order", () -> {
                assertThat(source.status().failure()).isEmpty();
                assertThat(postgres.select("name", customers)).containsExactly("Ada");
                assertThat(postgres.select("count(*)", table)).containsExactly("" + orders.countDocuments());
            });
            awaitCount.run();
            orders.insertMany(dirty.subList(3, dirty.size()));
            awaitCount.run();

            String customersTable = postgres.table(customers).orElseThrow();
            Document total = shop.getCollection("orders")
                    .aggregate(List.of(
                            Document.parse("{$match: {price: {$gte: 0}}}"),
                            Document.parse("{$group: {_id: 0, sum: {$sum: '$price'}}}")))
                    .first();
            assertThat(new BigDecimal(
                            postgres.query("select sum(price) from " + table).get(0)))
                    .isEqualByComparingTo(total.get("sum", Decimal128.class).bigDecimalValue());
            assertThat(postgres.query("""
                            select id, o._key__2, o.name, "Name__2", "order"::int, xmin__2::int, _empty, placed, note, nan__number
                            from %s o where o._key = 'odd'""".formatted(table)))
                    .containsExactly("mine|also mine|a|b|1|2|empty|2026-01-31 09:30:00|a\\u0000b|NaN");
            assertThat(postgres.query("""
                            select (line->>'cost')::numeric * 2, (line->>'at')::timestamptz = '2026-01-31T09:30:00Z', c.name
                            from %s, jsonb_array_elements(lines) line, %s c where c._key = line->>'by'""".formatted(table, customersTable))).containsExactly("3.00|t|Ada");
            assertThat(postgres.query("select count(*) from %s o join %s c on o.customer = c._key"
                            .formatted(table, customersTable)))
                    .containsExactly("3");
            assertThat(postgres.query("""
                            select count(*) from %s o, jsonb_each_text((to_jsonb(o) - '_rest') || _rest) field
                            where _key = 'wide' and value = 'twenty-three characters'""".formatted(table))).containsExactly("1700");

            orders.deleteMany(Filters.exists("price"));
            awaitCount.run();
        }
    }

    @Test
    @Tag("slow")
    void everyPairEndsEqualToItsSource() throws IOException {
        ConnectorFile sql = Pair.file("postgresql-sink").with(postgres.connection());
        Table container = new PromisedContainer(TestAccount.standIn(), "all-versions");
        List<Pair> pairs = List.of(
                Pair.of(new PromisedCollection(mongo), Pair.file("postgresql-from-mongodb"), sql, postgres::rows),
                Pair.of(container, Pair.file("postgresql-from-cosmos"), sql, postgres::rows),
                Pair.of(
                        new PromisedLabel(Neo4jServer.shared()),
                        Pair.file("postgresql-from-neo4j"),
                        sql,
                        postgres::rows),
                Pair.of(
                        new PromisedCollection(mongo),
                        Pair.file("mongodb-from-mongodb"),
                        replicaSink(),
                        this::replicaRows),
                Pair.of(
                        new PromisedCollection(mongo),
                        Pair.file("iceberg-source").with(Map.of("updates", "both")),
                        null,
                        DatabaseSinksIT::replayed));

        try (Worker worker = Worker.on(Stack.broker())
                        .plugin(jdbcSink())
                        .plugin(mongoSink())
                        .start();
                Scenario scenario = new Scenario(worker, pairs)) {
            scenario.runAll();

            for (Pair pair : pairs.subList(0, 3)) {
                double sum = pair.table().rows().stream()
                        .mapToDouble(row -> ((Number) row.get("price")).doubleValue())
                        .sum();
                assertThat(postgres.select("sum(price)", pair.topic().replace('.', '_')).stream()
                                .map(Double::valueOf))
                        .as(pair.topic())
                        .containsExactly(sum);
            }
            for (Pair pair : List.of(pairs.get(0), pairs.get(3), pairs.get(4))) {
                Map<String, String> config = new HashMap<>(pair.source().config());
                config.put("name", pair.source().name());
                AuditProcess audit = AuditProcess.run(Stack.broker(), config);
                assertThat(audit.status()).as(audit.toString()).isZero();
            }
            assertThatAMisfitStopsUntilItMayBeRounded(worker, pairs.get(0));
        }
    }

    private void assertThatAMisfitStopsUntilItMayBeRounded(Worker worker, Pair pair) {
        Connector source = worker.connector(pair.source().name());
        pair.table().update(Orders.name(1), Map.of("price", 0.0012345678901234567));
        assertThat(source.awaitFailure()).contains("The field price", "schema.rounding=half-even");

        source.patch(Map.of("schema.rounding", "half-even"));
        // The task shows as failed until its successor has started.
        Wait.forThis("the rounded price")
                .until(() ->
                        postgres.select("price", pair.topic().replace('.', '_')).contains("0.001234567890123457"));
    }

    private static Collection<JsonNode> replayed(String topic) {
        try (TopicReader reader = Stack.broker().read(topic)) {
            return reader.replay().values();
        }
    }

    @Test
    @Tag("slow")
    void aReplicaKeepsEveryType() {
        // MongoDB's sink refuses to delete a null id.
        List<BsonDocument> dirty =
                dirtyOrders().stream().filter(order -> !order.isNull("_id")).toList();
        orders.insertMany(dirty.subList(0, 3));
        String topic = "replica." + shop.getName() + ".orders";
        MongoCollection<BsonDocument> copied = replica.getCollection(topic, BsonDocument.class);
        ConnectorFile file =
                Pair.file("mongodb-from-mongodb").on(Stack.broker()).with(connection());
        try (Worker worker =
                Worker.on(Stack.broker()).standalone().plugin(mongoSink()).start()) {
            Connector source = worker.create(file.name(), file.config());
            Connector sink = worker.create(
                    "replica-sink",
                    replicaSink().with(Map.of("topics.regex", topic)).config());
            Runnable awaitEqual = () -> sink.awaitAsserted("the same BSON", () -> {
                assertThat(source.status().failure()).isEmpty();
                assertThat(copied.find().into(new ArrayList<>()))
                        .containsExactlyInAnyOrderElementsOf(orders.find().into(new ArrayList<>()));
            });
            awaitEqual.run();
            orders.insertMany(dirty.subList(3, dirty.size()));
            awaitEqual.run();
            orders.deleteMany(Filters.exists("note"));
            awaitEqual.run();
            // Without its documents, only the topic tells their keys.
            orders.drop();
            awaitEqual.run();
        }
    }

    /** The first three are what an application should have written. */
    private static List<BsonDocument> dirtyOrders() {
        Stream<String> clean = Stream.of("{$numberDecimal: '19.90'}", "5", "0.5")
                .map(price ->
                        "{price: %s, customer: {$oid: '%s'}, placed: {$date: 0}, nan: 1.5}".formatted(price, HEX));
        Stream<String> ids = IDS.stream().map(id -> "{_id: " + id + ", price: {$numberDecimal: '10.005'}}");
        Stream<String> odd = Stream.of(
                """
                {_id: 'odd', id: 'mine', _key: 'also mine', name: 'a', Name: 'b', order: 1, xmin: {$numberLong: '2'}, '': 'empty',
                 placed: {$date: '2026-01-31T09:30:00Z'}, note: 'a\\u0000b', nan: NaN,
                 price: {$numberDecimal: 'NaN'}, bytes: {$binary: {base64: 'AAE=', subType: '00'}}, whole: 5.0,
                 lines: [{cost: {$numberDecimal: '1.50'}, at: {$date: '2026-01-31T09:30:00Z'}, by: {$oid: '%s'}}]}""".formatted(HEX),
                """
                {_id: 'odder', price: 'n/a', placed: {$date: {$numberLong: '9223372036854775807'}}, note: [], 'a.b': 1, 'a "b"': 2,
                 big: {$numberLong: '9223372036854775807'}, vast: 1.7976931348623157E308, tiny: 4.9E-324, pattern: /a/i,
                 deep: {nul: '\\u0000', nan: NaN, huge: {$numberDecimal: '1E+6000'}, '': [[{$minKey: 1}]]},
                 %1$s: 1, %1$sy: 2, '%2$s': 3}""".formatted("x".repeat(70), "水".repeat(30)),
                IntStream.range(0, 1700)
                        .mapToObj(i -> "f" + i + ": 'twenty-three characters'")
                        .collect(Collectors.joining(", ", "{_id: 'wide', ", "}")));
        return Stream.of(clean, ids, odd)
                .flatMap(documents -> documents)
                .map(BsonDocument::parse)
                .toList();
    }

    private ConnectorFile replicaSink() {
        return Pair.file("mongodb-sink").with(Map.of("connection.uri", mongo.uri(), "database", replica.getName()));
    }

    private Map<String, String> connection() {
        return Map.of("mongodb.uri", mongo.uri(), "mongodb.include", shop.getName() + ".*");
    }

    private List<JsonNode> replicaRows(String topic) {
        return replica.getCollection(topic)
                .find()
                .map(row -> Json.parse(row.toJson()))
                .into(new ArrayList<>());
    }

    /** Its own Jackson clashes with the worker's. */
    private static Path jdbcSink() throws IOException {
        Path entry = Plugins.fromMaven(
                "io.debezium:debezium-connector-jdbc:3.3.1.Final", "org.postgresql:postgresql:42.7.15");
        try (var jars = Files.newDirectoryStream(entry.resolve("plugin"), "jackson-*")) {
            for (Path jar : jars) {
                Files.delete(jar);
            }
        }
        return entry;
    }

    private static Path mongoSink() {
        return Plugins.withManifest(
                Plugins.fromMaven("org.mongodb.kafka:mongo-kafka-connect:2.0.1"),
                SinkConnector.class,
                "com.mongodb.kafka.connect.MongoSinkConnector");
    }
}
