package io.headwater.neo4j.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Record;
import org.neo4j.driver.Session;
import org.neo4j.driver.TransactionConfig;
import org.neo4j.driver.Value;
import org.neo4j.driver.exceptions.Neo4jException;

/** What the connector relies on in {@code db.cdc.*}. Run against Enterprise, this checks the stand-in's model. */
class ChangeFeedIT {
    private static final Path SAMPLES = Path.of("../shared/data/neo4j-events");

    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final String start = neo4j.current();

    @AfterEach
    void backToFull() {
        neo4j.mode(Mode.FULL);
    }

    @Test
    void eventsHaveTheShapeOfNeo4jsOwnSamples() throws IOException {
        assumeTrue(Files.isDirectory(SAMPLES), "Neo4j's sample events are not at " + SAMPLES);
        neo4j.run("CREATE CONSTRAINT sample FOR (p:Person) REQUIRE (p.first_name, p.last_name) IS "
                + (neo4j instanceof StandIn ? "UNIQUE" : "NODE KEY"));
        Map<String, String> steps = new LinkedHashMap<>();
        steps.put("node.created", "CREATE (:Person {first_name: 'John', last_name: 'Doe', email: 'a'})");
        steps.put("node.updated", "MATCH (p:Person {email: 'a'}) SET p.dob = date(), p.email = 'b'");
        steps.put("relationship.created", "MATCH (p:Person {email: 'b'}) CREATE (p)-[:KNOWS {since: date()}]->(p)");
        steps.put("relationship.updated", "MATCH (:Person {email: 'b'})-[k]->() SET k.to = date()");
        steps.put("relationship.deleted", "MATCH (:Person {email: 'b'})-[k]->() DELETE k");
        steps.put("node.deleted", "MATCH (p:Person {email: 'b'}) DELETE p");
        TransactionConfig tagged = TransactionConfig.builder()
                .withMetadata(Map.of("app", "test", "type", "user-direct"))
                .build();
        try (Session session = neo4j.driver().session()) {
            for (var step : steps.entrySet()) {
                String from = neo4j.current();
                session.run(step.getValue(), tagged).consume();
                Object sample = new ObjectMapper()
                        .readValue(SAMPLES.resolve(step.getKey() + ".json").toFile(), Object.class);
                assertThat(query(from).stream().map(row -> shape("", row.asMap())))
                        .as(step.getKey())
                        .containsExactly(shape("", sample));
            }
        } finally {
            neo4j.run("DROP CONSTRAINT sample");
        }
    }

    @Test
    void diffShowsOnlyWhatChanged() {
        neo4j.run("CREATE (:Diff:Old {kept: 1, gone: 2, set: 3})");
        neo4j.mode(Mode.DIFF);
        neo4j.run("MATCH (n:Diff:Old) SET n.set = 4, n:New REMOVE n.gone, n:Old");

        Value event = query(start).get(1).get("event");
        assertThat(event.get("labels").asList()).containsExactlyInAnyOrder("Diff", "Old");
        assertThat(event.get("state").get("before").asMap())
                .isEqualTo(Map.of("labels", List.of("Old"), "properties", Map.of("gone", 2L, "set", 3L)));
        assertThat(event.get("state").get("after").asMap())
                .isEqualTo(Map.of("labels", List.of("New"), "properties", Map.of("set", 4L)));
    }

    @Test
    void aTransactionHasItsOrderAndShowsEndsAsTheyWere() {
        neo4j.run("CREATE (:Stays), (:Goes)-[:LINK]->(:Goes)");
        String from = neo4j.current();
        neo4j.run("MATCH (s:Stays), (g:Goes)-->() DETACH DELETE g SET s:Moved CREATE (s)-[:LINK]->(:Comes)");

        List<Value> events = query(from).stream().map(row -> row.get("event")).toList();
        assertThat(events)
                .extracting(event -> event.get("operation").asString()
                        + event.get("eventType").asString())
                .containsExactly("cn", "cr", "un", "dr", "dn");
        assertThat(events.get(1).get("start").get("labels").asList()).containsExactly("Stays");
        assertThat(events.get(1).get("end").get("labels").asList()).containsExactly("Comes");
    }

    @Test
    void selectorsAreOredAndTheirFieldsAnded() {
        neo4j.run("CREATE (:From {a: 1})-[:LINK {a: 1, b: 2}]->(:To)");
        neo4j.run("MATCH (n:From) SET n:Gained");

        assertThat(query(start, Map.of("select", "e"))).hasSize(4);
        assertThat(query(start, Map.of("select", "n", "labels", List.of("From", "Gained"))))
                .hasSize(1);
        assertThat(query(start, Map.of("select", "e", "changesTo", List.of("a", "b"))))
                .hasSize(1);
        assertThat(query(start, Map.of("select", "n", "operation", "c", "executingUser", "neo4j")))
                .hasSize(2);
        assertThat(query(start, Map.of("select", "e", "txMetadata", Map.of("app", "other"))))
                .isEmpty();
        assertThat(query(start, Map.of("select", "r", "start", Map.of("labels", List.of("To")))))
                .isEmpty();
        assertThat(query(start, Map.of("select", "r", "type", "LINK"), Map.of("select", "e", "operation", "u")))
                .hasSize(2);
    }

    @Test
    void followingByRowIdMissesNoConcurrentCommit() {
        var writers = CompletableFuture.allOf(IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 50).forEach(i -> neo4j.run("CREATE (:Busy), (:Busy)")),
                        task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new));
        List<String> seen = new ArrayList<>(List.of(start));
        while (true) {
            boolean written = writers.isDone();
            List<Record> page = neo4j.run(
                    "CALL db.cdc.query($from) YIELD id RETURN id LIMIT 25", Map.of("from", seen.get(seen.size() - 1)));
            page.forEach(row -> seen.add(row.get(0).asString()));
            if (written && page.isEmpty()) {
                break;
            }
        }
        assertThat(seen).hasSize(401).doesNotHaveDuplicates();
    }

    @Test
    void lostIdentifiersHaveTheirCodes() {
        assertCode("nonsense", "Neo.ClientError.ChangeDataCapture.InvalidIdentifier");
        neo4j.run("CREATE (:Pruned)");
        neo4j.prune();
        assertCode(start, "Neo.ClientError.ChangeDataCapture.InvalidIdentifier");

        String beforeOff = neo4j.current();
        neo4j.mode(Mode.OFF);
        assertCode(beforeOff, "Neo.DatabaseError.ChangeDataCapture.Disabled");
    }

    @Test
    @Tag("slow")
    void theLogSurvivesARestart() {
        neo4j.run("CREATE (:Kept {at: [point({x: 1, y: 2})], took: duration('P1M2DT3.000000004S'), on: [date()]})");
        List<Record> before = query(start);
        neo4j.restart();
        assertThat(query(start)).hasSize(1).isEqualTo(before);
    }

    private void assertCode(String from, String code) {
        assertThatThrownBy(() -> query(from))
                .isInstanceOfSatisfying(
                        Neo4jException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    private List<Record> query(String from, Object... selectors) {
        return neo4j.run("CALL db.cdc.query($from, $selectors)", Map.of("from", from, "selectors", List.of(selectors)));
    }

    /** The names and kinds of all values. The samples show times as text. */
    private static Object shape(String name, Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<String, Object> shapes = new TreeMap<>();
            map.forEach((key, inner) -> shapes.put((String) key, shape((String) key, inner)));
            return shapes;
        } else if (value instanceof List<?> list) {
            return list.stream().map(item -> shape(name, item)).toList();
        } else if (value == null
                || List.of("eventType", "operation", "captureMode", "labels").contains(name)) {
            return value;
        }
        return value instanceof String || value instanceof Temporal ? "text" : "number";
    }
}
