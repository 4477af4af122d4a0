package io.headwater.neo4j;

import static io.headwater.neo4j.GraphContent.awaitReplayEquals;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Replay equals the graph where no single change says how. */
class Neo4jReconcileIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final Map<String, String> settings = GraphContent.settings(neo4j);

    @BeforeEach
    void buildGraph() {
        Followed.clear();
        GraphContent.hire(neo4j, 50);
    }

    @Test
    void relationshipsFollowTheLabelsOfTheirEndsWithAndWithoutKafka() {
        Map<String, String> withoutKafka = new HashMap<>(settings);
        withoutKafka.put("kafka.bootstrap.servers", "");
        try (Followed with = new Followed(settings);
                Followed without = new Followed(withoutKafka)) {
            List<Followed> both = List.of(with, without);
            both.forEach(graph -> awaitReplayEquals(graph, neo4j));
            neo4j.run("MATCH (p:Person) WHERE p.n <= 10 REMOVE p:Person SET p:Former");
            neo4j.run("MATCH (c:Company) WHERE 5 < c.n <= 15 REMOVE c:Company");
            both.forEach(graph -> awaitReplayEquals(graph, neo4j));
            assertThat(without.topic("jobs").replay()).hasSize(35);
            neo4j.run("MATCH (p:Former) SET p:Person");
            both.forEach(graph -> awaitReplayEquals(graph, neo4j));
            assertThat(without.topic("jobs").replay()).hasSize(40);
        }
    }

    @Test
    void switchingTheFeedOffAndOnKeepsReplayEqual() {
        try (Followed graph = new Followed(settings)) {
            awaitReplayEquals(graph, neo4j);
            changeWhileStopped(graph, 1, Map.of("neo4j.feed", "none", "reconcile.interval", "1s"));
            changeWhileStopped(graph, 2, Map.of("neo4j.feed", "cdc", "reconcile.interval", "off"));
            neo4j.run("MATCH (p:Person {n: 50}) DETACH DELETE p");
            awaitReplayEquals(graph.catchUp(), neo4j);
        }
    }

    @Test
    @Tag("slow")
    void aRestoreWithOtherElementIdsLeavesNoOldRow() {
        settings.put("on.position.lost", "snapshot");
        try (Neo4jServer restored = Neo4jServer.start();
                Followed graph = new Followed(settings)) {
            GraphContent.hire(restored, 30);
            awaitReplayEquals(graph, neo4j);
            graph.connector.patch(restored.connection());
            awaitReplayEquals(graph, restored);
        }
    }

    @Test
    void aPropertyThatAPatternMisspellsIsNamed() {
        neo4j.run("MATCH (p:Person {n: 7}) SET p.salary = 1, p.ssn = 2");
        settings.put("neo4j.select.people", "(:Person {*, -slary, -ssn})");
        settings.put("neo4j.select.jobs", "(:Person)-[:WORKS_FOR {+n, +sinse}]-(:Company)");
        try (Followed graph = new Followed(settings);
                TopicReader status = Stack.broker().read(graph.prefix + ".status")) {
            graph.connector.awaitAsserted(
                    "the warning",
                    () -> assertThat(status.messages().toString())
                            .contains("unmatched-rules", "-slary in neo4j.select.people", "+sinse in neo4j.select.jobs")
                            .doesNotContain("-ssn", "+n "));
        }
    }

    @Test
    void aTableWhoseChangesAreFilteredIsNotSweptAndTheOthersAre() {
        settings.put("neo4j.select.hired", "(:Person)");
        settings.put("neo4j.select.hired.operations", "create");
        try (Followed graph = new Followed(settings)) {
            awaitReplayEquals(graph, neo4j);
            graph.awaitRows("hired", 50);
            graph.connector.stop();
            graph.connector.resetOffsets();
            neo4j.run("MATCH (p:Person) WHERE p.n > 40 DETACH DELETE p");
            graph.connector.resume();
            awaitReplayEquals(graph, neo4j);
            graph.connector.await(
                    "the second snapshot", () -> graph.messages("hired").size() >= 90);
            assertThat(graph.catchUp().messages("hired"))
                    .hasSize(90)
                    .noneMatch(message -> message.headers().containsKey("headwater.row"));
        }
    }

    private void changeWhileStopped(Followed graph, int round, Map<String, String> next) {
        graph.connector.stop();
        neo4j.run("MATCH (p:Person) WHERE p.n % 10 = $round DETACH DELETE p", Map.of("round", round));
        neo4j.run("MATCH (c:Company) WHERE c.n % 10 = $round + 5 REMOVE c:Company", Map.of("round", round));
        neo4j.run("MATCH (p:Person) WHERE p.n < 20 SET p.round = $round", Map.of("round", round));
        GraphContent.hire(neo4j, 3);
        graph.connector.patch(next);
        graph.connector.resume();
        awaitReplayEquals(graph, neo4j);
    }
}
