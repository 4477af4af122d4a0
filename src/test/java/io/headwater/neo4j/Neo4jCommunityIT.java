package io.headwater.neo4j;

import static io.headwater.neo4j.GraphContent.awaitReplayEquals;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code neo4j.feed=none} on Community as it comes, without any procedure of ours. */
@Tag("slow")
class Neo4jCommunityIT {
    private static StandIn community;

    private final Map<String, String> settings = GraphContent.settings(community);

    @BeforeAll
    static void start() {
        community = StandIn.start(StandIn.Option.NO_CDC);
    }

    @AfterAll
    static void stop() {
        community.close();
    }

    @BeforeEach
    void buildGraph() {
        community.run("MATCH (n) DETACH DELETE n");
        GraphContent.hire(community, 20);
        settings.putAll(Map.of("neo4j.feed", "none", "reconcile.interval", "1s"));
    }

    @Test
    void validationSuggestsItAndThenPassesThoughEndsHaveNoKeys() {
        settings.put("neo4j.select.jobs", "(:Person {+n})-[:WORKS_FOR]->(:Company {n: 1})");
        assertThat(Stack.exactlyOnce().validate(Followed.config(settings))).isEmpty();
        Map<String, List<String>> problems = Stack.exactlyOnce().validate(Followed.config(community.connection()));
        assertThat(problems).containsOnlyKeys("neo4j.feed");
        assertThat(problems.toString()).contains("Community has none", "neo4j.feed=none", "kafka.bootstrap.servers");
    }

    @Test
    void changesAreCapturedAndNoUnchangedRowIsSentTwice() {
        community.run("""
                MATCH (p:Person {n: 1}) SET p:Zed:Able, p.name = 'Ann', p.tags = ['a', 'b'], p.big = $text
                """, Map.of("text", "x".repeat(500)));
        try (Followed graph = new Followed(settings)) {
            awaitReplayEquals(graph, community);
            community.run("""
                    MATCH (p:Person {n: 1}) WITH p, properties(p) AS was SET p = {} REMOVE p:Zed:Person
                    SET p.big = was.big, p.tags = was.tags, p.name = was.name, p.n = 1, p:Person:Zed
                    """);
            community.run("CREATE (:Person {name: 'new'})");
            awaitReplayEquals(graph, community);
            community.run("MATCH (p:Person {n: 2}) SET p.name = 'changed'");
            awaitReplayEquals(graph, community);
            community.run("MATCH (p:Person {n: 3}) DETACH DELETE p");
            community.run("MATCH (c:Company {n: 4}) REMOVE c:Company");
            awaitReplayEquals(graph, community);
            graph.connector.restart();
            awaitComparisons(graph);
            assertThat(graph.story("people").stream().skip(20)).containsExactly("c new", "u changed", "d", "-");
            assertThat(graph.story("jobs").stream().skip(20)).containsExactlyInAnyOrder("d", "-", "d", "-");
            Message delete = graph.messages("people").get(22);
            assertThat(delete.before()).isEqualTo(delete.keyJson());
        }
    }

    @Test
    void everyKindOfValueComparesEqualInTypedRecords() {
        community.run("""
                MATCH (p:Person) SET p.at = datetime('2024-10-27T02:30:00.000000001+01:00[Europe/Paris]'),
                  p.span = duration('P1M2DT3S'), p.place = point({longitude: 1, latitude: 2}), p.nan = 0.0 / 0.0,
                  p.bytes = $bytes, p.days = [date('2020-01-01')], p.mixed = CASE p.n % 2 WHEN 0 THEN 1 ELSE 'one' END
                """, Map.of("bytes", new byte[] {1, 2}));
        settings.keySet().removeAll(Followed.JSON.keySet());
        settings.put("fields.mask", "span");
        try (Followed graph = new Followed(settings)) {
            graph.awaitRows("people", 20);
            awaitComparisons(graph);
            assertThat(graph.messages("people")).hasSize(20);
        }
    }

    @Test
    void reusedElementIdsKeysThatMoveAndARestoreKeepReplayEqual() {
        Map<String, String> byNumber = new HashMap<>(settings);
        byNumber.putAll(Map.of("key.fields", "n", "key.unique", "true"));
        try (Followed byId = new Followed(settings);
                Followed keyed = new Followed(byNumber)) {
            List<Followed> both = List.of(byId, keyed);
            both.forEach(graph -> awaitReplayEquals(graph, community));
            both.forEach(graph -> graph.connector.stop());
            List<Object> freed = community
                    .run(
                            "MATCH (p:Person) WHERE p.n <= 10 WITH p, elementId(p) AS id DETACH DELETE p RETURN collect(id)")
                    .get(0)
                    .get(0)
                    .asList();
            // Of those that get a freed id, some join the table and some do not.
            Wait.forThis("element ids to be reused").until(() -> {
                community.run("UNWIND range(1, 50) AS i CREATE (:Spare)");
                return community
                                .run("MATCH (s:Spare) WHERE elementId(s) IN $freed RETURN s", Map.of("freed", freed))
                                .size()
                        >= 4;
            });
            community.run(
                    "MATCH (s:Spare) WHERE elementId(s) IN $freed WITH s LIMIT 2 SET s:Person, s.n = 100 + id(s)",
                    Map.of("freed", freed));
            community.run(
                    "MATCH (a:Person {n: 11}), (b:Person {n: 12}), (c:Person {n: 13}) SET a.n = 12, b.n = 11, c.n = 1");
            both.forEach(graph -> graph.connector.resume());
            both.forEach(graph -> awaitReplayEquals(graph, community));

            Neo4jServer restored = Neo4jServer.shared();
            Followed.clear();
            GraphContent.hire(restored, 15);
            both.forEach(graph -> graph.connector.patch(restored.connection()));
            both.forEach(graph -> awaitReplayEquals(graph, restored));
        }
    }

    @Test
    void anOlderBackupThatIsRestoredUnderARunningTaskKeepsReplayEqual() {
        Runnable restore = community.backUp();
        try (Followed graph = new Followed(settings)) {
            for (int n = 1; n <= 10; n++) {
                community.run("MATCH (p:Person {n: $n}) DETACH DELETE p", Map.of("n", n));
            }
            GraphContent.hire(community, 30);
            awaitReplayEquals(graph, community);
            restore.run();
            awaitReplayEquals(graph, community);
            assertThat(graph.topic("people").replay()).hasSize(20);
        }
    }

    /** Waits until each table has been through a whole comparison that began after this call. */
    private static void awaitComparisons(Followed graph) {
        try (TopicReader status = Stack.broker().read(graph.prefix + ".status")) {
            int before = status.messages().size();
            for (String table : List.of("people", "jobs")) {
                graph.connector.await(
                        "two comparisons of " + table,
                        () -> status.messages().stream()
                                        .skip(before)
                                        .filter(message ->
                                                String.valueOf(message.value()).contains("Reconciled neo4j." + table))
                                        .count()
                                >= 2);
            }
        }
    }
}
