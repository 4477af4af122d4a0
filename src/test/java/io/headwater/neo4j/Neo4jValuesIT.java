package io.headwater.neo4j;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type of property, through the feed and through the snapshot. */
class Neo4jValuesIT {
    private static final Path SAMPLES = Path.of("../shared/data/neo4j-events");

    /** A property's name, its value in Cypher, and its value in a record. */
    private static final List<String[]> PROPERTIES =
            """
            yes       | true                                            | true
            big       | -9223372036854775807                            | -9223372036854775807
            fraction  | 0.1                                             | 0.1
            text      | 'žluť 🌊 "q"'                                   | "žluť 🌊 \\"q\\""
            bytes     | $bytes                                          | "AP8Q"
            day       | date({year: 999999999, month: 12, day: 31})     | "+999999999-12-31"
            clock     | localtime('00:00')                              | "00:00:00"
            offset    | time('23:59:59.000000001-09:30')                | "23:59:59.000000001-09:30"
            local     | localdatetime('1969-12-31T23:59:59.999999999')  | "1969-12-31T23:59:59.999999999"
            utc       | datetime('2024-03-03T20:51Z')                   | "2024-03-03T20:51:00Z"
            zoned     | datetime('2024-10-27T00:30:00.123456789Z') + duration('PT1H') | "2024-10-27T01:30:00.123456789Z"
            fold      | datetime({epochSeconds: 1729992600, timezone: 'Europe/Paris'}) | "2024-10-27T02:30:00+01:00[Europe/Paris]"
            took      | duration({months: 14, days: -3, seconds: -1, nanoseconds: 5}) | "P14M-3DT-0.999999995S"
            place     | point({longitude: 10.75, latitude: 59.91})      | {"srid": 4326, "x": 10.75, "y": 59.91}
            space     | point({x: 1.5, y: 2.5, z: 3.5})                 | {"srid": 9157, "x": 1.5, "y": 2.5, "z": 3.5}
            numbers   | [1, 2]                                          | [1, 2]
            days      | [date('2024-02-29')]                            | ["2024-02-29"]
            places    | [point({x: 0.5, y: 1.5})]                       | [{"srid": 7203, "x": 0.5, "y": 1.5}]
            """.lines().map(line -> line.split(" *\\| *", 3)).toList();

    private final Neo4jServer neo4j = Neo4jServer.shared();

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void everyTypeArrivesExactly(String format) {
        Followed.clear();
        String create = PROPERTIES.stream()
                .map(property -> property[0] + ": " + property[1])
                .collect(joining(", ", "CREATE (n:Typed {_id: 'its own', ", "}) RETURN elementId(n)"));
        Map<String, Object> bytes = Map.of("bytes", new byte[] {0, -1, 16});
        String snapshotted = neo4j.run(create, bytes).get(0).get(0).asString();

        try (Followed graph = new Followed(format.equals("json") ? Followed.JSON : Map.of())) {
            graph.awaitRows("nodes", 1);
            String followed = neo4j.run(create, bytes).get(0).get(0).asString();
            graph.awaitRows("nodes", 2);

            List<Message> messages = graph.messages("nodes");
            assertThat(messages).extracting(Message::op).containsExactly("r", "c");
            assertThat(messages).extracting(m -> m.after().path("_id").asText()).containsExactly(snapshotted, followed);
            for (Message message : messages) {
                assertThat(message.after().path("__id").asText()).isEqualTo("its own");
                PROPERTIES.forEach(property -> assertThat(message.after().path(property[0]))
                        .as(property[0])
                        .isEqualTo(Json.parse(property[2])));
            }
        }
    }

    /** Puts each sample where the procedure's row would be, in the query that the feed runs. */
    @Test
    void neo4jsOwnSampleEventsAreReadAsTheySay() throws IOException {
        assumeTrue(Files.isDirectory(SAMPLES), "Neo4j's sample events are not at " + SAMPLES);
        for (String kind : List.of("node", "relationship")) {
            for (String operation : List.of("created", "updated", "deleted")) {
                JsonNode sample = Json.parse(Files.readString(SAMPLES.resolve(kind + "." + operation + ".json")));
                Map<String, Object> parameters =
                        new HashMap<>(Map.of("row", Json.MAPPER.convertValue(sample, Map.class)));
                Neo4jEvent read = Neo4jEvent.of(
                        neo4j.run("""
                        WITH $row AS row, $row.metadata AS m
                        WITH row.id AS id, row.txId AS txId, row.seq AS seq, row.event AS event,
                             m {.*, txCommitTime: datetime(m.txCommitTime)} AS metadata
                        """ + Neo4jEvent.COLUMNS, parameters).get(0));

                assertThat(read.id()).isEqualTo(sample.path("id").asText());
                assertThat(read.origin().transaction())
                        .isEqualTo(sample.path("txId").asText());
                assertThat(Instant.ofEpochMilli(read.origin().commitMillis()))
                        .isEqualTo(sample.at("/metadata/txCommitTime").asText());
                assertThat(read.transaction().metadata().get("type").asString()).isEqualTo("user-direct");
                assertState(read.before(), sample.path("event"), "before");
                assertState(read.after(), sample.path("event"), "after");
            }
        }
    }

    private static void assertState(Entity entity, JsonNode event, String side) {
        JsonNode state = event.path("state").path(side);
        if (state.isNull()) {
            assertThat(entity).isNull();
            return;
        }
        assertThat(entity.id()).isEqualTo(event.path("elementId").asText());
        assertThat(Json.MAPPER.<JsonNode>valueToTree(entity.properties().asMap()))
                .isEqualTo(state.path("properties"));
        if (event.has("type")) {
            assertThat(entity.relationship().type()).isEqualTo("KNOWS");
            assertThat(entity.relationship().end().id())
                    .isEqualTo(event.at("/end/elementId").asText());
            assertThat(entity.relationship().end().known().get("first_name").asString())
                    .isEqualTo("Mary");
        } else {
            assertThat(entity.labels()).containsExactly("Person");
        }
    }
}
