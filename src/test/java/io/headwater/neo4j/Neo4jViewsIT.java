package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Json;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.GraphDatabase;
import org.neo4j.driver.Session;
import org.neo4j.driver.TransactionConfig;

/** Which changes reach which topic, and as what. */
class Neo4jViewsIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private Map<String, String> settings;

    @BeforeEach
    void startEmpty() {
        Followed.clear();
        neo4j.run("CREATE CONSTRAINT views FOR (n:Keyed) REQUIRE n.id IS "
                + (neo4j instanceof StandIn ? "UNIQUE" : "NODE KEY"));
        settings = Followed.fromHere();
    }

    @AfterEach
    void restore() {
        neo4j.mode(Mode.FULL);
        neo4j.run("DROP CONSTRAINT views");
    }

    @Test
    void aNodeEntersAndLeavesATableWithItsLabelsAndFilteredProperties() {
        select("staff", "(:Person:Employee)");
        select("either", "(:Person), (:Employee), (:Person:Employee)");
        select("open", "(:Person {status: 'it\\'s open', rank: 1})");
        select("leavers", "(:Employee)");
        select("leavers.operations", "delete");
        write(
                "CREATE (:Person {name: 'Ann', rank: 1.0}), (:Other {name: 'no one'})",
                "MATCH (n:Person) SET n:Employee",
                "MATCH (n:Person) SET n.status = \"it's open\"",
                "MATCH (n:Person) REMOVE n:Employee",
                "MATCH (n:Person) SET n.rank = 2",
                "MATCH (n:Person) DELETE n");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("staff")).containsExactly("c Ann", "u Ann", "d Ann", "-");
            assertThat(graph.story("either"))
                    .containsExactly("c Ann", "u Ann", "u Ann", "u Ann", "u Ann", "d Ann", "-");
            assertThat(graph.story("open")).containsExactly("c Ann", "u Ann", "d Ann", "-");
            assertThat(graph.story("leavers")).containsExactly("d Ann", "-");
            List<Message> staff = graph.messages("staff");
            assertThat(staff).extracting(Message::key).containsOnly(staff.get(0).key());
            assertThat(staff.get(0).before().isNull()).isTrue();
            assertThat(staff.get(0).after().path("_labels")).isEqualTo(Json.parse("[\"Employee\", \"Person\"]"));
        }
    }

    @Test
    void theSnapshotAndTheFeedGiveTheSameRowsForEveryKindOfPattern() {
        Map<String, List<String>> expected = new HashMap<>();
        Map.of(
                        "(:Person)-[:WORKS_FOR]->(:Company)", List.of("job"),
                        "(:Company)<-[:WORKS_FOR]-(:Person)", List.of("job"),
                        "(:Company)-[:WORKS_FOR]-(:Person)", List.of("job", "inverse"),
                        "(:Person)--(:Person)", List.of("loop"),
                        "()-[{since: [1, 2]}]->()", List.of("job"),
                        "(:Keyed {id: 7})-->(), (:Company)", List.of("job", "loop", "Acme"),
                        "(:`Odd ``) DETACH DELETE e //`), (:`back\\u0060slash`)", List.of("odd", "slash"),
                        "(:Person {+name, score: NaN})", List.of("Ann"),
                        "(:Keyed {+id, +_labels})-[:WORKS_FOR {name}]->()", List.of("job"))
                .forEach((pattern, names) -> {
                    String table = "t" + expected.size();
                    select(table, pattern);
                    expected.put(table, names);
                });
        neo4j.run("""
                CREATE (p:Person:Keyed {name: 'Ann', id: 7, score: 0.0 / 0.0}), (c:Company {name: 'Acme'}),
                       (:Person {name: 'Bob', score: 1.0}), (:`Odd ``) DETACH DELETE e //` {name: 'odd'}),
                       (:$($label) {name: 'slash'}), (p)-[:WORKS_FOR {name: 'job', since: [1, 2]}]->(c),
                       (c)-[:WORKS_FOR {name: 'inverse'}]->(p), (p)-[:KNOWS {name: 'loop'}]->(p)
                """, Map.of("label", "back\\u0060slash"));
        settings.putAll(Followed.JSON);
        Map<String, String> snapshotting = new HashMap<>(settings);
        snapshotting.keySet().removeAll(List.of("start.from", "start.position"));

        try (Followed feed = new Followed(settings);
                Followed snapshot = new Followed(snapshotting)) {
            feed.catchUp();
            expected.forEach((table, names) -> {
                assertThat(feed.messages(table))
                        .as(settings.get("neo4j.select." + table))
                        .extracting(message -> message.after().path("name").asText())
                        .containsExactlyInAnyOrderElementsOf(names);
                snapshot.awaitRows(table, names.size());
                assertThat(snapshot.topic(table).replay())
                        .isEqualTo(feed.topic(table).replay());
            });
        }
    }

    @Test
    void anExcludedPropertyAppearsNowhereThoughItIsAKey() {
        select("people", "(:Keyed{*,-id}), (:Person)");
        select("names", "(:Person{+name})");
        select("links", "(:Person)-[{-secret}]->()");
        write(
                "CREATE (n:Person:Keyed {name: 'Ann', id: 'hidden1'})-[:KNOWS {name: 'link', secret: 'hidden2'}]->(n)",
                "MATCH (n:Person) SET n.id = 'hidden3'",
                "MATCH (n:Person) SET n.id = 'hidden4', n.age = 40",
                "MATCH (n:Person) DETACH DELETE n");

        for (String updates : List.of("whole", "changes")) {
            settings.put("updates", updates);
            try (Followed graph = new Followed(settings).catchUp()) {
                assertThat(graph.messages("people")).extracting(Message::op).containsExactly("c", "u", "d", "");
                assertThat(graph.story("names")).containsExactly("c Ann", "d Ann", "-");
                assertThat(graph.story("links")).containsExactly("c link", "d link", "-");
                assertThat(Stream.of("people", "names", "links")
                                .map(graph::messages)
                                .toList()
                                .toString())
                        .doesNotContain("hidden", "secret");
            }
        }
    }

    @Test
    void aTableCanFilterByChangedPropertyUserAndMetadataWhichSourceShows() {
        neo4j.createUser("shop", "shop-password", true);
        neo4j.run("CREATE (:Item {name: 'first', price: 1})");
        try (var driver = GraphDatabase.driver(neo4j.uri(), AuthTokens.basic("shop", "shop-password"));
                Session session = driver.session()) {
            if (!(neo4j instanceof StandIn)) {
                neo4j.run("GRANT ROLE publisher TO shop");
            }
            session.run("MATCH (n:Item) SET n.name = 'by shop'").consume();
            TransactionConfig tagged = TransactionConfig.builder()
                    .withMetadata(Map.of("app", "till", "lane", 3))
                    .build();
            session.run("MATCH (n:Item) SET n.name = 'tagged', n.price = 2", tagged)
                    .consume();
        }
        List.of("all", "priced", "shop", "till").forEach(table -> select(table, "(:Item)"));
        select("priced.changed", "price, cost,");
        select("shop.users", "someone, shop");
        select("till.metadata", "{lane: 3}");
        select("till.authenticated.users", "shop");
        settings.putAll(Followed.JSON);

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("all")).containsExactly("c first", "u by shop", "u tagged");
            assertThat(graph.story("priced")).containsExactly("c first", "u tagged");
            assertThat(graph.story("shop")).containsExactly("u by shop", "u tagged");
            assertThat(graph.story("till")).containsExactly("u tagged");
            JsonNode source = graph.messages("till").get(0).json().path("source");
            assertThat(source.path("user").asText()).isEqualTo("shop");
            assertThat(source.path("seq").asLong(-1)).isZero();
            assertThat(source.path("tx_metadata")).isEqualTo(Json.parse("{\"app\": \"till\", \"lane\": 3}"));
        }
    }

    @Test
    void diffModeGivesChangesAndWholeRowsWhereANodeEnters() {
        neo4j.mode(Mode.DIFF);
        select("people", "(:Person)");
        select("seven", "(:Keyed {id: 7})");
        settings.putAll(Followed.JSON);
        settings.put("updates", "changes");
        write(
                "CREATE (:Keyed {name: 'Ann', id: 7, age: 40, city: 'Oslo'}), (:Keyed {name: 'Bob', id: 8})",
                "MATCH (n:Keyed {id: 7}) SET n.age = 41 REMOVE n.city",
                "MATCH (n:Keyed {id: 7}) SET n:Person",
                "MATCH (n:Keyed {id: 7}) SET n.id = 9",
                "MATCH (n:Keyed {id: 8}) SET n.id = 7");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("seven")).containsExactly("c Ann", "u", "u", "d", "-", "c Bob");
            assertThat(graph.story("people")).containsExactly("c Ann", "u");
            Message update = graph.messages("seven").get(1);
            assertThat(update.after().isObject()).isFalse();
            assertThat(update.json().path("changes").toString())
                    .contains("age", "41", "city")
                    .doesNotContain("name");
            assertThat(graph.messages("people").get(0).after().path("age").asInt())
                    .isEqualTo(41);
        }
    }

    @Test
    @Tag("slow")
    void theLookedUpRowsOfAnUpdateAreOneEventThatACrashCannotCutShort() {
        neo4j.mode(Mode.DIFF);
        select("people", "(:Person)");
        select("staff", "(:Employee)");
        settings.putAll(Followed.JSON);
        settings.putAll(Map.of("updates", "changes", "name", "graph"));
        write("CREATE (:Guest)", "MATCH (n:Guest) SET n:Person:Employee");
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        try (LocalTask task = new LocalTask(new Neo4jSourceConnector(), Followed.config(settings), offsets)) {
            SourceRecord first = task.rows(1).get(0);
            assertThat(first.topic()).endsWith("people");
            // The records of one event are in one poll, and so in one Kafka transaction.
            assertThat(first.sourceOffset().get("partial.sent")).isEqualTo(1L);
        }
        write("MATCH (n:Guest) REMOVE n:Person");

        try (LocalTask task = new LocalTask(new Neo4jSourceConnector(), Followed.config(settings), offsets)) {
            assertThat(task.rows(1).get(0).topic()).endsWith("staff");
        }
    }

    @Test
    void anUpdateCanHaveBothItsRowAndItsChanges() {
        select("people", "(:Person)");
        settings.putAll(Followed.JSON);
        settings.putAll(Map.of("updates", "both", "on.image.missing", "fail"));
        write(
                "CREATE (:Person {name: 'Ann', age: 40})",
                "MATCH (n:Person) SET n.age = 41",
                "MATCH (n:Person) DELETE n");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("people")).containsExactly("c Ann", "u Ann", "d Ann", "-");
            assertThat(graph.messages("people").get(1).json().at("/changes/set"))
                    .hasToString("[{\"path\":[\"age\"],\"value\":41}]");
        }
    }

    @Test
    void aNodeThatEnteredAndIsGoneIsSentWhereNoDeleteWillFollow() {
        neo4j.mode(Mode.DIFF);
        select("people", "(:Person{*,-secret})");
        settings.putAll(Map.of("updates", "changes", "operations", "create,update"));
        write(
                "CREATE (:Guest)",
                "MATCH (n:Guest) SET n:Person, n.name = 'Ann', n.secret = 'hidden'",
                "MATCH (n:Guest) DELETE n");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("people")).containsExactly("c Ann");
            assertThat(graph.messages("people").toString()).doesNotContain("hidden");
        }
    }

    @Test
    void aDiffUpdateIsNeverPassedOffAsAWholeRow() {
        select("people", "(:Person)");
        neo4j.mode(Mode.DIFF);
        write("CREATE (:Person {name: 'Ann', age: 40})", "MATCH (n:Person) SET n.age = 41");
        neo4j.mode(Mode.FULL);

        try (Followed graph = new Followed(settings)) {
            assertThat(graph.connector.awaitFailure()).contains("DIFF", "updates=changes", "txLogEnrichment 'FULL'");
            assertThat(graph.story("people")).isSubsetOf("c Ann");
        }
    }

    @Test
    @Tag("slow")
    void aDiffUpdateStopsWhereOldRowsAreRequired() {
        select("people", "(:Person)");
        settings.putAll(Map.of("updates", "changes", "on.image.missing", "fail"));
        neo4j.mode(Mode.DIFF);
        write("CREATE (:Person {name: 'Ann', age: 40})", "MATCH (n:Person) SET n.age = 41");
        neo4j.mode(Mode.FULL);

        try (Followed graph = new Followed(settings)) {
            assertThat(graph.connector.awaitFailure()).contains("no old row", "on.image.missing=send");
            assertThat(graph.story("people")).isSubsetOf("c Ann");
        }
    }

    @Test
    void businessKeysKeyNodesAndRelationships() {
        select("people", "(:Keyed)");
        select("links", "(:Keyed{+id})-->(:Keyed{+id})");
        settings.put("key.fields", "people:id, links:_start.id, links:_end.id");
        settings.put("key.unique", "true");
        write(
                "CREATE (:Keyed {name: 'Ann', id: 1})-[:KNOWS {name: 'link'}]->(:Keyed {name: 'Bob', id: 2})",
                "MATCH ()-[r]->() DELETE r",
                "MATCH (n:Keyed {id: 2}) SET n.id = 3");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("people")).endsWith("d Bob", "-", "c Bob");
            assertThat(graph.topic("people").replay().keySet())
                    .map(key -> Json.parse(key).path("id").asText())
                    .containsExactlyInAnyOrder("1", "3");
            assertThat(graph.messages("links"))
                    .hasSize(3)
                    .allSatisfy(message -> assertThat(
                                    message.keyJson().valueStream().map(JsonNode::asText))
                            .containsExactly("1", "2"));
        }
    }

    @Test
    void aBusinessKeyThatChangesHandsInOneTransactionKeepsItsNewHolderAlsoAfterAResume() {
        select("people", "(:Person)");
        settings.putAll(Map.of("key.fields", "id", "key.unique", "true"));
        write("CREATE (:Person {name: 'Ann', id: 1}), (:Person {name: 'Bob', id: 2}), (:Person {name: 'old', id: 3})");
        String before = neo4j.current();
        write("""
         MATCH (a:Person {id: 1}), (b:Person {id: 2}), (c:Person {id: 3})
         SET a.id = 2, b.id = 1 DELETE c CREATE (:Person {name: 'new', id: 3})
         """);
        long txId = neo4j.run("CALL db.cdc.query($from) YIELD txId RETURN txId", Map.of("from", before))
                .get(0)
                .get(0)
                .asLong();
        Map<String, String> expected = Map.of("1", "Bob", "2", "Ann", "3", "new");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(namesById(graph)).isEqualTo(expected);
            int sent = graph.messages("people").size();

            graph.connector.stop();
            JsonNode offsets = graph.connector.offsets();
            offsets.findParents("position")
                    .forEach(offset -> ((ObjectNode) offset).put("position", before + " sent " + txId + "/0"));
            graph.connector.alterOffsets(offsets);
            graph.connector.resume();
            assertThat(graph.catchUp().messages("people").stream().skip(sent).filter(message -> !message.isTombstone()))
                    .isNotEmpty()
                    .allMatch(message -> message.json().at("/source/seq").asLong() > 0);
            assertThat(namesById(graph)).isEqualTo(expected);
        }
    }

    private static Map<String, String> namesById(Followed graph) {
        return graph.topic("people").replay().values().stream()
                .collect(Collectors.toMap(
                        row -> row.path("id").asText(), row -> row.path("name").asText()));
    }

    @Test
    void businessKeysKeyDiffUpdatesToo() {
        neo4j.mode(Mode.DIFF);
        select("people", "(:Keyed:Person)");
        select("widening", "(:Keyed{+id}), (:Person{+id,+name})");
        settings.putAll(Map.of("key.fields", "id", "key.unique", "true", "updates", "changes"));
        write(
                "CREATE (:Keyed:Person {name: 'Ann', id: 1})",
                "MATCH (n:Keyed) SET n.age = 40",
                "MATCH (n:Keyed) REMOVE n:Person",
                "MATCH (n:Keyed) SET n:Person");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.story("people")).containsExactly("c Ann", "u", "d", "-", "c Ann");
            assertThat(graph.story("widening")).containsExactly("c Ann", "u Ann", "u Ann");
            assertThat(graph.messages("people"))
                    .extracting(message -> message.keyJson().path("id").asText())
                    .containsOnly("1");
        }
    }

    @Test
    void anEndsPropertyThatIsNoKeyStopsTheTaskRatherThanHideRelationships() {
        select("links", "(:Person {id: 1})-->()");
        write("CREATE (:Person {id: 1})-[:KNOWS]->()");
        // Keys are not retroactive, so this passes validation and leaves the change as it was.
        write("CREATE CONSTRAINT late FOR (n:Person) REQUIRE n.id IS "
                + (neo4j instanceof StandIn ? "UNIQUE" : "NODE KEY"));
        try (Followed graph = new Followed(settings)) {
            assertThat(graph.connector.awaitFailure()).contains("neo4j.select.links", "`id`", "key constraint");
        } finally {
            write("DROP CONSTRAINT late");
        }
    }

    private void select(String table, String value) {
        settings.put("neo4j.select." + table, value);
    }

    private void write(String... statements) {
        Stream.of(statements).forEach(neo4j::run);
    }
}
