package io.headwater.neo4j;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jLookup;
import io.headwater.neo4j.config.pattern.PatternParser;
import io.headwater.neo4j.snapshot.Neo4jSnapshotReader;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Record;
import org.neo4j.driver.Session;
import org.neo4j.driver.summary.ProfiledPlan;

/** The snapshot of a graph that is being written to. */
class Neo4jSnapshotIT {
    private static final int PEOPLE = 600;
    private static final Map<String, String> TABLES = Map.of(
            "neo4j.select.people", "(:Person{*,-salary})",
            "neo4j.select.companies", "(:Company)",
            "neo4j.select.jobs", "(:Person)-[:WORKS_FOR]->(:Company)");
    private static final Map<String, String> CONTENT = Map.of(
            "people", "MATCH (e:Person) RETURN e {.n, .version, _id: elementId(e), _labels: ['Person']}",
            "companies", "MATCH (e:Company) RETURN e {.*, _id: elementId(e), _labels: ['Company']}",
            "jobs", """
                    MATCH (a:Person)-[e:WORKS_FOR]->(b:Company)
                    RETURN e {.*, _id: elementId(e), _type: type(e), _start: {_id: elementId(a)}, _end: {_id: elementId(b)}}
                    """);
    private static final List<String> WRITES = List.of(
            "MATCH (p:Person {n: $n}) SET p.version = $version",
            "MATCH (:Person {n: $n})-[w]->() SET w.version = $version",
            "MATCH (p:Person {n: $n}) DETACH DELETE p",
            "MATCH (:Person {n: $n})-[w]->() DELETE w",
            "MATCH (c:Company {n: $n % 10}) SET c.version = $version",
            "MATCH (c:Company {n: $n % 10}) CREATE (:Person {n: $n, version: $version, salary: 1})-[:WORKS_FOR {version: $version}]->(c)",
            "MATCH (p:Person {n: $n}) WHERE NOT (p)--() REMOVE p:Person SET p:Former",
            "MATCH (p:Former) WITH p LIMIT 1 REMOVE p:Former SET p:Person");

    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final Map<String, String> settings = new HashMap<>(TABLES);

    @BeforeEach
    void buildGraph() {
        Followed.clear();
        neo4j.run("""
                UNWIND range(0, 9) AS i CREATE (c:Company {n: i, version: 0})
                WITH c, i UNWIND range(i, $people - 1, 10) AS n
                CREATE (:Person {n: n, version: 0, salary: 1})-[:WORKS_FOR {version: 0}]->(c), (:Unselected)
                """, Map.of("people", PEOPLE));
        settings.putAll(Followed.JSON);
    }

    @Test
    void peopleAndCompaniesAreSnapshottedWhileWrittenToAndFollowedThroughAKill() {
        settings.putAll(Map.of("snapshot.chunk.rows", "40", "snapshot.max.rows.per.second", "80"));
        try (Followed graph = new Followed(settings)) {
            whileWriting(() -> {
                graph.awaitRows("people", 150);
                Stack.exactlyOnce().kill();
                assertThat(snapshotted(graph, "jobs"))
                        .as("jobs snapshotted at the kill")
                        .isLessThan(PEOPLE / 2);
                Stack.exactlyOnce();
                graph.connector.patch(Map.of("snapshot.max.rows.per.second", "0"));
                graph.awaitRows("jobs", PEOPLE / 2);
            });
            awaitTopicsEqualGraph(graph);
            for (String table : CONTENT.keySet()) {
                assertThat(graph.messages(table))
                        .filteredOn(message -> message.op().equals("r"))
                        .extracting(Message::key)
                        .doesNotHaveDuplicates();
            }
        }
    }

    @Test
    @Tag("slow")
    void aSnapshotMayOutlastTheLogOnAClusterWithALaggingMember() {
        assumeTrue(neo4j instanceof StandIn, "Only the stand-in can lag, and keep its log for seconds");
        StandIn standIn = (StandIn) neo4j;
        Duration retention = Duration.ofSeconds(12);
        settings.putAll(Map.of("snapshot.chunk.rows", "100", "snapshot.max.rows.per.second", "60"));
        try (Followed graph = new Followed(settings)) {
            whileWriting(() -> {
                graph.awaitRows("people", 1);
                String earliest = earliest();
                standIn.retain(retention);
                standIn.lag(2);
                graph.connector.await(
                        "the start to be pruned", () -> !earliest().equals(earliest));
                graph.awaitRows("jobs", PEOPLE * 3 / 4);
                standIn.lag(0);
            });
            awaitTopicsEqualGraph(graph);
            List<JsonNode> sources = graph.messages("people").stream()
                    .filter(message -> !message.isTombstone() && !message.op().equals("r"))
                    .map(message -> message.json().path("source"))
                    .toList();
            assertThat(Set.copyOf(sources).size())
                    .as("distinct changes")
                    .isPositive()
                    .isEqualTo(sources.size());
        } finally {
            standIn.lag(0);
            standIn.retain(Duration.ofDays(2));
        }
    }

    @Test
    void addingOrChangingASelectionSnapshotsOnlyThat() {
        settings.remove("neo4j.select.jobs");
        settings.put("neo4j.select.companies", "(:Company {n: 1})");
        try (Followed graph = new Followed(settings)) {
            graph.awaitRows("people", PEOPLE);
            graph.awaitRows("companies", 1);
            graph.connector.patch(TABLES);
            awaitTopicsEqualGraph(graph);
            assertThat(graph.catchUp().messages("people")).hasSize(PEOPLE);
        }
    }

    @Test
    void nodesAreSnapshottedBeforeRelationships() {
        try (Followed graph = new Followed(settings);
                TopicReader status = Stack.broker().read(graph.prefix + ".status")) {
            graph.awaitRows("jobs", PEOPLE);
            String reports = status.messages().toString();
            assertThat(reports)
                    .containsSubsequence("Snapshot completed for neo4j.people", "Snapshot started for neo4j.jobs");
            assertThat(reports)
                    .containsSubsequence("Snapshot completed for neo4j.companies", "Snapshot started for neo4j.jobs");
        }
    }

    @Test
    void aChunkOrALookupCostsTheSameWhereverItLies() {
        Map.of(EntityKind.NODES, "(:Person)", EntityKind.RELATIONSHIPS, "(:Person)-[:WORKS_FOR]->()")
                .forEach((kind, pattern) -> {
                    List<Record> all = neo4j.run("MATCH " + kind.path + " RETURN id(e), elementId(e) ORDER BY id(e)");
                    for (Record entity : List.of(all.get(0), all.get(all.size() - 1))) {
                        long id = entity.get(0).asLong();
                        Map<String, Object> parameters = Map.of(
                                "spans",
                                List.of(List.of(id, id + 9)),
                                "ids",
                                List.of(entity.get(1).asString()),
                                "patterns",
                                List.of(EntityKind.parameter(
                                        PatternParser.parse(pattern).get(0))),
                                "numbers",
                                List.of(id),
                                "ends",
                                List.of(),
                                "limit",
                                10);
                        for (String query : List.of(Neo4jSnapshotReader.query(kind), Neo4jLookup.query(kind))) {
                            try (Session session = neo4j.driver().session()) {
                                assertThat(hits(session.run("PROFILE " + query, parameters)
                                                .consume()
                                                .profile()))
                                        .as("store accesses of " + query)
                                        .isBetween(1L, 300L);
                            }
                        }
                    }
                });
    }

    private static long hits(ProfiledPlan plan) {
        return plan.dbHits()
                + plan.children().stream().mapToLong(Neo4jSnapshotIT::hits).sum();
    }

    private String earliest() {
        return neo4j.run("CALL db.cdc.earliest()").get(0).get(0).asString();
    }

    private static long snapshotted(Followed graph, String table) {
        return graph.messages(table).stream()
                .filter(message -> message.op().equals("r"))
                .count();
    }

    private void awaitTopicsEqualGraph(Followed graph) {
        CONTENT.forEach((table, query) -> {
            Map<String, JsonNode> expected = neo4j.run(query).stream()
                    .map(row -> Json.parse(
                            Json.MAPPER.valueToTree(row.get(0).asMap()).toString()))
                    .collect(toMap(row -> row.path("_id").asText(), row -> row));
            graph.connector.awaitAsserted(
                    table + " to equal the graph",
                    () -> assertThat(graph.topic(table).replay().values().stream()
                                    .collect(toMap(row -> row.path("_id").asText(), row -> row)))
                            .containsExactlyInAnyOrderEntriesOf(expected));
        });
    }

    private void whileWriting(Runnable work) {
        AtomicBoolean writing = new AtomicBoolean(true);
        Runnable writes = () -> {
            Random random = new Random(4);
            for (int version = 1; writing.get(); version++) {
                neo4j.run(
                        WRITES.get(random.nextInt(WRITES.size())),
                        Map.of("n", random.nextInt(PEOPLE / 4) * 4, "version", version));
                Wait.sleep(Duration.ofMillis(20));
            }
        };
        CompletableFuture<Void> writer = CompletableFuture.runAsync(writes, task -> new Thread(task).start());
        try {
            work.run();
        } finally {
            writing.set(false);
            writer.join();
        }
    }
}
