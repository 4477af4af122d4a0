package io.headwater.neo4j;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Json;
import io.headwater.rig.Stack;
import java.util.HashMap;
import java.util.Map;

/** Two tables, and what a server says that they hold. */
final class GraphContent {
    private static final Map<String, String> ROWS = Map.of("people", """
            MATCH (e:Person) CALL (e) { UNWIND labels(e) AS label WITH label ORDER BY label RETURN collect(label) AS labels }
            RETURN e {.*, _id: elementId(e), _labels: labels}
            """, "jobs", """
            MATCH (a:Person)-[e:WORKS_FOR]->(b:Company)
            RETURN e {.*, _id: elementId(e), _type: type(e), _start: {_id: elementId(a)}, _end: {_id: elementId(b)}}
            """);

    private GraphContent() {}

    /** Adds people with the numbers from 1 on, each with a job at a company of their own. */
    static void hire(Neo4jServer server, int people) {
        server.run(
                "UNWIND range(1, $people) AS n CREATE (:Person {n: n})-[:WORKS_FOR {n: n}]->(:Company {n: n})",
                Map.of("people", people));
    }

    static Map<String, String> settings(Neo4jServer server) {
        Map<String, String> settings = new HashMap<>(server.connection());
        settings.putAll(Followed.JSON);
        settings.put("neo4j.select.people", "(:Person)");
        settings.put("neo4j.select.jobs", "(:Person)-[:WORKS_FOR]->(:Company)");
        settings.put("kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        return settings;
    }

    static void awaitReplayEquals(Followed graph, Neo4jServer server) {
        ROWS.forEach((table, query) -> {
            Map<String, JsonNode> expected = server.run(query).stream()
                    .map(row -> Json.parse(
                            Json.MAPPER.valueToTree(row.get(0).asMap()).toString()))
                    .collect(toMap(row -> row.path("_id").asText(), row -> row));
            graph.connector.awaitAsserted(
                    table + " to equal the graph",
                    () -> assertThat(graph.topic(table).replay().values())
                            .containsExactlyInAnyOrderElementsOf(expected.values()));
        });
    }
}
