package io.headwater.neo4j;

import static io.headwater.neo4j.TappedSplit.BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.model.Change;
import io.headwater.model.value.JsonText;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Json;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Session;

/** A relationship enters and leaves its table when its ends change. */
class Neo4jEndsIT {
    private static final List<String> WRITES = List.of(
            "MATCH (n {n: $a}) SET n:A",
            "MATCH (n {n: $a}) SET n:B",
            "MATCH (n {n: $a}) SET n:A:B",
            "MATCH (n {n: $a}) REMOVE n:A",
            "MATCH (n {n: $a}) REMOVE n:B",
            "MATCH (n {n: $a}) SET n.id = $fresh",
            "MATCH (a {n: $a}), (b {n: $b}) CREATE (a)-[:R {open: true}]->(b)",
            "MATCH (a {n: $a}), (b {n: $b}) CREATE (b)-[:R {open: true}]->(a)",
            "MATCH ({n: $a})-[r]->() SET r.open = NOT r.open",
            "MATCH ({n: $a})-[r]-() SET r.version = $fresh",
            "MATCH ({n: $a})-[r]->({n: $b}) DELETE r");

    private final Neo4jServer neo4j = Neo4jServer.shared();

    @BeforeEach
    void startEmpty() {
        Followed.clear();
        neo4j.run("CREATE CONSTRAINT ends FOR (n:Keyed) REQUIRE n.id IS "
                + (neo4j instanceof StandIn ? "UNIQUE" : "NODE KEY"));
    }

    @AfterEach
    void restore() {
        neo4j.mode(Mode.FULL);
        neo4j.run("DROP CONSTRAINT ends");
    }

    @Test
    void aRelationshipFollowsTheLabelsAndKeysOfItsEnds() {
        neo4j.run("CREATE (:Keyed {id: 1}), (:Company), (:School)");
        Map<String, String> settings = Followed.fromHere();
        settings.put("neo4j.select.jobs", "(:Keyed:Employee {+id})-[:WORKS_FOR {-pay}]->(:Company)");
        try (Followed graph = new Followed(settings)) {
            for (String write : List.of(
                    """
                    MATCH (p:Keyed), (c:Company), (s:School) SET p:Employee
                    CREATE (p)-[:WORKS_FOR {name: 'job', pay: 'hidden'}]->(c), (p)-[:WORKS_FOR {name: 'other'}]->(s)
                    """,
                    "MATCH (p:Keyed) SET p.age = 40, p:Parent",
                    "MATCH (p:Keyed) SET p.id = 2",
                    "MATCH (c:Company) REMOVE c:Company")) {
                neo4j.run(write);
                graph.catchUp();
            }
            assertThat(graph.story("jobs")).containsExactly("c job", "u job", "d", "-");
            assertThat(graph.messages("jobs").get(1).after().at("/_start/id").asInt())
                    .isEqualTo(2);
            assertThat(graph.messages("jobs").toString()).doesNotContain("hidden");
        }
    }

    @Test
    void theRelationshipsOfOneNodeArePagedAndResumeWhereTheyStopped() {
        neo4j.run("CREATE (h:Hub) WITH h UNWIND range(1, 1500) AS i CREATE (h)-[:R]->()");
        TappedSplit split = new TappedSplit("(:A)-[:R]->()", "whole");
        neo4j.run("MATCH (h:Hub) SET h:A");
        Batch first;
        try (Feed feed = split.source.openFeed(split.start)) {
            first = feed.poll(20_000);
        }
        assertThat(first.events()).hasSizeBetween(1, 100);
        try (Feed feed = split.source.openFeed(first.end().text())) {
            assertThat(TappedSplit.drain(feed, BYTES))
                    .hasSize(1500 - first.events().size());
        }
    }

    @Test
    void replayEqualsTheGraphAfterRandomWritesBacklogsAndRestarts() {
        for (int seed = 0; seed < Integer.getInteger("ends.seeds", 8); seed++) {
            Random random = new Random(seed);
            boolean diff = seed % 4 == 3;
            neo4j.mode(diff ? Mode.DIFF : Mode.FULL);
            Followed.clear();
            neo4j.run("UNWIND range(0, 2) AS n CREATE (:Keyed:A:B {n: n, id: -n})");
            Replay replay = new Replay(new TappedSplit(
                    "(:Keyed:A {+id})-[:R" + (diff ? "" : " {open: true}") + "]->(:B)", diff ? "changes" : "whole"));
            for (int round = 0; round < 8; round++) {
                for (int i = random.nextInt(6); i >= 0; i--) {
                    write(random);
                    if (random.nextInt(4) == 0) {
                        replay.crashAfter(random.nextInt(4));
                    }
                }
                assertThat(replay.catchUp())
                        .as("seed %d, round %d", seed, round)
                        .isEqualTo(rows(diff));
            }
        }
    }

    private void write(Random random) {
        try (Session session = neo4j.driver().session();
                var transaction = session.beginTransaction()) {
            for (int i = random.nextInt(3); i >= 0; i--) {
                transaction.run(
                        WRITES.get(random.nextInt(WRITES.size())),
                        Map.of("a", random.nextInt(3), "b", random.nextInt(3), "fresh", random.nextInt(1 << 30)));
            }
            transaction.commit();
        }
    }

    private Map<String, JsonNode> rows(boolean closedToo) {
        return neo4j.run("""
                        MATCH (a:A)-[e]->(b:B) WHERE e.open OR $closed
                        RETURN e {.*, _id: elementId(e), _type: 'R', _start: {_id: elementId(a), id: a.id}, _end: {_id: elementId(b)}}
                        """, Map.of("closed", closedToo)).stream()
                .map(row ->
                        Json.parse(Json.MAPPER.valueToTree(row.get(0).asMap()).toString()))
                .collect(Collectors.toMap(row -> row.path("_id").asText(), row -> row));
    }

    /** A consumer of the feed, which keeps the position of the last event that it applied. */
    private static final class Replay {
        private final TappedSplit split;
        private final Map<String, JsonNode> rows = new HashMap<>();
        private String position;

        Replay(TappedSplit split) {
            this.split = split;
            position = split.start;
        }

        void crashAfter(int events) {
            try (Feed feed = split.source.openFeed(position)) {
                feed.poll(BYTES).events().stream().limit(events).forEach(this::apply);
            }
        }

        Map<String, JsonNode> catchUp() {
            try (Feed feed = split.source.openFeed(position)) {
                for (int pauses = 0; pauses < 2; ) {
                    Batch batch = feed.poll(BYTES);
                    batch.events().forEach(this::apply);
                    position = batch.end().text();
                    pauses += batch.pause() ? 1 : 0;
                }
            }
            return rows;
        }

        private void apply(Event event) {
            for (Change change : ((Event.Write) event).changes()) {
                String id = change.identity().parts().get(0);
                if (change.delta() != null) {
                    if (rows.get(id) instanceof ObjectNode row) {
                        change.delta()
                                .set()
                                .forEach(set ->
                                        row.set((String) set.path().get(0), Json.parse(JsonText.of(set.value()))));
                    }
                } else if (change.after() == null) {
                    rows.remove(id);
                } else {
                    rows.put(id, Json.parse(JsonText.of(change.after())));
                }
            }
            position = event.position().text();
        }
    }
}
