package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Json;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code record.layout=official}. What is expected follows the source of Neo4j's connector, which is not run. */
class Neo4jLayoutIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final Map<String, String> settings = new HashMap<>(Map.of(
            "record.layout", "official",
            "neo4j.select.shops", "(:Shop:Open), (:Shop:Open)-[:SUPPLIES]->(:Shop:Open)",
            "neo4j.layout.payload", "compact"));

    @BeforeEach
    void giveShopsAKey() {
        Followed.clear();
        neo4j.run("CREATE CONSTRAINT shop_no IF NOT EXISTS FOR (s:Shop) REQUIRE s.no IS UNIQUE");
        if (!neo4j.run("CALL dbms.components() YIELD edition WHERE edition <> 'community' RETURN 1")
                .isEmpty()) {
            neo4j.run("CREATE CONSTRAINT shop_has_no IF NOT EXISTS FOR (s:Shop) REQUIRE s.no IS NOT NULL");
        }
    }

    @AfterEach
    void dropTheKey() {
        neo4j.run("DROP CONSTRAINT shop_no IF EXISTS");
        neo4j.run("DROP CONSTRAINT shop_has_no IF EXISTS");
    }

    @Test
    void theSinksReplicaEqualsTheGraphThroughWritesAndCrashesInTheSnapshot() {
        neo4j.run("UNWIND range(1, 120) AS no CREATE (:Shop:Open {no: no, town: 'Alta', sold: 0})");
        neo4j.run("MATCH (a:Shop), (b:Shop {no: 121 - a.no}) CREATE (a)-[:SUPPLIES {tons: a.no}]->(b)");
        neo4j.run("MATCH (s:Shop) WHERE s.no IN [3, 4, 118] REMOVE s:Open");
        List<String> writes = List.of(
                "MATCH (s:Shop) SET s.sold = s.sold + 1",
                "MATCH (s:Shop {no: 120}) CREATE (:Shop:Open {no: 500})-[:SUPPLIES {tons: 1}]->(s)",
                "MATCH (s:Shop) WHERE s.no IN [3, 118] SET s:Open",
                "MATCH (s:Shop {no: 7}) DETACH DELETE s",
                "MATCH (:Shop {no: 9})-[r]->() SET r.late = true",
                "MATCH (s:Shop {no: 10}) REMOVE s:Open",
                "MATCH (s:Shop {no: 11}) REMOVE s.town",
                "MATCH (s:Shop {no: 4}) SET s:Open");
        settings.put("snapshot.chunk.rows", "16");
        OfficialSink sink = new OfficialSink();
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        List<SourceRecord> sent = new ArrayList<>();

        for (String write : writes.subList(0, 7)) {
            try (LocalTask task = start(offsets)) {
                sent.addAll(task.rows(9));
                neo4j.run(write);
                sent.addAll(task.rows(20));
            }
        }
        try (LocalTask task = start(offsets)) {
            sent.addAll(rowsUntil(
                    task,
                    record -> !LocalTask.isRow(record)
                            && record.value().toString().contains("snapshot-done")));
            neo4j.run(writes.get(7));
            neo4j.run("CREATE (:Shop:Open {no: 999})");
            sent.addAll(rowsUntil(task, record -> record.value().toString().contains("no=999")));
        }
        sent.forEach(sink::apply);

        Map<String, Map<String, Object>> graph = new TreeMap<>();
        neo4j.run("""
                MATCH (s:Open) RETURN toString(s.no) AS name, properties(s) AS all UNION
                MATCH (a:Open)-[r]->(b:Open) RETURN a.no + '->' + b.no AS name, properties(r) AS all""")
                .forEach(row -> graph.put(row.get(0).asString(), row.get(1).asMap()));
        assertThat(sink.graph).isEqualTo(graph);
        assertThat(sent.stream()
                        .map(record -> (Struct) record.value())
                        .filter(value -> value.getInt64("txId") >= 0)
                        .map(value ->
                                value.getString("id") + value.getStruct("event").getString("elementId")))
                .doesNotHaveDuplicates();
    }

    @Test
    void extendedWrapsEveryType() {
        settings.putAll(Followed.fromHere());
        settings.remove("neo4j.layout.payload");
        neo4j.run("""
                CREATE (:Shop:Open {no: 7, days: [datetime('2024-03-03T20:51Z')], none: [], clock: localtime('08:00'),
                    took: duration({months: 14, seconds: -1, nanoseconds: 5}), place: point({x: 1.5, y: 2.5})})""");

        try (LocalTask task = start(new LocalTask.Offsets())) {
            SourceRecord record = task.rows(1).get(0);
            Struct value = (Struct) record.value();
            Map<String, Struct> properties = value.getStruct("event")
                    .getStruct("state")
                    .getStruct("after")
                    .getMap("properties");

            assertThat(record.key()).isEqualTo(value);
            assertThat(new TreeMap<>(properties))
                    .hasToString(
                            "{clock=Struct{type=TLT,TLT=08:00:00}, days=Struct{type=LZDT,LZDT=[2024-03-03T20:51:00Z]},"
                                    + " no=Struct{type=I64,I64=7}, none=Struct{type=LI64,LI64=[]},"
                                    + " place=Struct{type=SP,SP=Struct{dimension=2,srid=7203,x=1.5,y=2.5}},"
                                    + " took=Struct{type=TD,TD=Struct{months=14,days=0,seconds=-1,nanoseconds=5}}}");
            assertThat(properties.get("no").schema().name()).isEqualTo("org.neo4j.connectors.kafka.Neo4jPropertyType");
            assertThat(properties.get("no").schema().fields().stream().map(Field::name))
                    .containsExactly(
                            ("type B I64 F64 S BA TLD TLDT TLT TZDT TOT TD SP LB LI64 LF64 LS LTLD LTLDT LTLT LZDT"
                                            + " LTOT LTD LSP")
                                    .split(" ", -1));
            assertThat(value.getStruct("event").get("keys"))
                    .hasToString("Struct{Shop=[Struct{no=Struct{type=I64,I64=7}}]}");
            assertThat(value.getStruct("metadata").schema().fields().stream().map(Field::name))
                    .containsExactly(("authenticatedUser executingUser connectionType connectionClient connectionServer"
                                    + " serverId captureMode txStartTime txCommitTime txMetadata")
                            .split(" ", -1));
            assertThat(Instant.parse(value.getStruct("metadata")
                                    .getStruct("txCommitTime")
                                    .getString("TZDT"))
                            .toEpochMilli())
                    .isEqualTo(record.timestamp());
            assertThat(record.headers().lastWithName("neo4j.source.cdc.tx-id").value())
                    .isEqualTo(value.get("txId"));
            assertThat(record.headers().lastWithName("neo4j.source.cdc.tx-seq").value())
                    .isEqualTo(0);
        }
    }

    @Test
    void whatOneTableHidesIsInNoKeyOfAnother() {
        neo4j.run("CREATE (:Shop:Open {no: 'hidden1', pin: 'hidden'})-[:SUPPLIES]->(:Shop:Open {no: 'hidden2'})");
        settings.putAll(Map.of(
                "neo4j.select.shops", "(:Shop)",
                "neo4j.select.links", "()-->()",
                "neo4j.layout.key", "entity-keys, links: SKIP",
                "neo4j.layout.value", "links:entity-event",
                "fields.exclude", "pin",
                "fields.mask", "shops:no:constant(x)"));

        try (LocalTask task = start(new LocalTask.Offsets())) {
            List<SourceRecord> rows = new ArrayList<>(task.rows(3));
            neo4j.run("MATCH (s:Shop {no: 'hidden1'})-[r]->() SET s.pin = 'hidden3', r.pin = 'hidden'");
            rows.addAll(task.rows(2));

            assertThat(rows).allSatisfy(row -> {
                boolean shop = row.topic().endsWith("shops");
                assertThat(row.value().toString())
                        .doesNotContain("hidden", "pin")
                        .contains("keys=Struct{Shop=[Struct{no=x}]}");
                assertThat(String.valueOf(row.key()))
                        .isEqualTo(shop ? "Struct{keys=Struct{Shop=[Struct{no=x}]}}" : "null");
                assertThat(row.valueSchema().fields().get(0).name()).isEqualTo(shop ? "id" : "elementId");
            });
        }
    }

    @Test
    @Tag("slow")
    void topicsThatAreKeyedByElementIdAreReconciled() {
        neo4j.run("CREATE (:Shop:Open {no: 1, size: 1})-[:SUPPLIES]->(:Shop:Open {no: 2})");
        settings.putAll(Map.of(
                "neo4j.layout.key", "element-id",
                "neo4j.feed", "none",
                "reconcile.interval", "1s",
                "kafka.bootstrap.servers", Stack.broker().bootstrapServers()));

        try (Followed graph = new Followed(settings)) {
            TopicReader shops = graph.topic("shops");
            graph.connector.await("the snapshot", () -> shops.messages().size() >= 3);
            neo4j.run("MATCH (a:Shop {no: 1}), (b:Shop {no: 2}) SET a.size = 'large' DETACH DELETE b");
            graph.connector.await("the repairs", () -> shops.messages().size() >= 6);
            neo4j.run("CREATE (:Shop:Open {no: 3})");
            graph.connector.await("another comparison", () -> shops.messages().size() >= 7);

            List<Message> messages = shops.messages();
            assertThat(messages).hasSize(7).noneMatch(Message::isTombstone);
            assertThat(messages)
                    .allSatisfy(message -> assertThat(message.keyJson())
                            .isEqualTo(message.json().at("/event/elementId")));
            assertThat(messages.subList(3, 6).stream().map(Message::json).map(Neo4jLayoutIT::summary))
                    .containsExactlyInAnyOrder("DELETE NODE", "DELETE RELATIONSHIP", "CREATE NODE large");
            assertThat(messages.get(2).json().at("/event/start/keys"))
                    .isEqualTo(Json.parse("{\"Shop\": [{\"no\": 1}]}"));
        }
    }

    private static String summary(JsonNode value) {
        JsonNode event = value.get("event");
        return (event.get("operation").asText() + " " + event.get("eventType").asText() + " "
                        + event.at("/state/after/properties/size").asText())
                .strip();
    }

    private static List<SourceRecord> rowsUntil(LocalTask task, Predicate<SourceRecord> last) {
        return task.until(last).stream().filter(LocalTask::isRow).toList();
    }

    private LocalTask start(LocalTask.Offsets offsets) {
        Map<String, String> config = Followed.config(settings);
        config.put("name", "graph");
        return new LocalTask(new Neo4jSourceConnector(), config, offsets);
    }
}
