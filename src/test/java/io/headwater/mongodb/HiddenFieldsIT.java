package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.mongodb.MongoNamespace;
import com.mongodb.client.model.RenameCollectionOptions;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOptions;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the field rules hide reaches no topic, through a real worker and a real server. */
class HiddenFieldsIT {
    private static final String[] TYPED = {"record.format", "typed", "value.converter", "JsonConverter"};

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @Test
    void aRuleFollowsItsRowsThroughRenamesAndRestarts() {
        capture.collection("users").insertOne(bson("{_id: 1, name: 'ann', ssn: 'SECRET'}"));
        start(TYPED, "on.drop", "announce", "fields.exclude", "users:ssn,lines.cost", "mongodb.exclude", "*.tmp_*");
        capture.catchUp();
        rename("users", "users_old");
        upsert("users_old", 2, "{ssn: 'SECRET', 'lines.0.cost': 'SECRET', 'lines.0.sku': 'pear'}");
        capture.catchUp();
        capture.whileStopped(() -> {
            rename("users_old", "tmp_1");
            rename("tmp_1", "tmp_2");
            rename("tmp_2", "archive");
            upsert("archive", 3, "{ssn: 'SECRET'}");
            upsert("users_old", 1, "{ssn: 'of another table'}");
        });
        capture.catchUp();
        capture.whileStopped(() -> upsert("archive", 4, "{ssn: 'SECRET'}"), "mongodb.streams", "3");
        capture.connector.await(
                "four rows", () -> capture.topic("archive").replay().size() == 4);

        assertThat(everything()).doesNotContain("SECRET").contains("ann", "pear", "of another table");
        assertThat(capture.topic("archive").messages().toString()).doesNotContain("ssn");
        assertThat(capture.status("rename").toString()).contains("The field rules of [" + capture.name + ".users]");
    }

    @Test
    void aTableFromAnotherDatabaseWaitsForARuleOfItsOwn() {
        String other = capture.name + "_other";
        var users = capture.mongo.client().getDatabase(other).getCollection("users", BsonDocument.class);
        users.insertOne(bson("{_id: 1, name: 'ann', ssn: 'SECRET'}"));
        capture.start("fields.exclude", "users:ssn");
        users.renameCollection(new MongoNamespace(capture.name, "moved"));
        assertThat(capture.connector.awaitFailure()).contains(".moved was moved here from another database");

        capture.whileStopped(() -> {}, "fields.exclude", "users:ssn,moved:ssn");
        capture.connector.await("the row", () -> capture.topic("moved").replay().size() == 1);
        assertThat(everything()).doesNotContain("SECRET").contains("ann");
    }

    @Test
    void rulesThatMatchNothingAreNamedAndAGlobLeavesTheDatabaseAlone() {
        upsert("orders", 1, "{sku: 'pear', ssn: 'SECRET', note: 'sent', mail: 'SECRET'}");
        capture.withImages("docs");
        upsert("docs", 1, "{sku: 'plum', note: 'SECRET'}");
        // The database's name begins with a d too.
        capture.start(
                "fields.include", "d*:sku",
                "key.fields", "d*:sku",
                "fields.exclude", "snn,ssn,odrers:note",
                "fields.mask", "orders.mail");
        capture.catchUp();
        capture.whileStopped(() -> {}, "snapshot.again", "d*:1");
        capture.connector.await("a second snapshot", () -> capture.count("docs", "r") == 2);
        capture.catchUp();
        capture.connector.await(
                "the warning", () -> !capture.status("unmatched-rules").isEmpty());

        Message order = capture.topic("orders").messages().get(0);
        assertThat(capture.ops("orders")).containsExactly("r");
        assertThat(order.after().path("note").asText()).isEqualTo("sent");
        assertThat(order.keyJson().has("id")).isTrue();
        assertThat(everything()).doesNotContain("SECRET");
        String warning =
                capture.status("unmatched-rules").get(0).path("message").asText();
        assertThat(warning)
                .contains("fields.exclude=snn matches no field", "fields.exclude=odrers:note matches no captured table")
                .doesNotContain("ssn", "sku", "mail");
        assertThat(Stack.exactlyOnce().log()).contains(warning);

        // Version 0.2.1 stored such an offset, and stripped every table.
        capture.connector.stop();
        JsonNode offsets = capture.connector.offsets();
        offsets.forEach(entry -> ((ObjectNode) entry.get("offset")).remove("globs"));
        capture.connector.alterOffsets(offsets);
        capture.connector.resume();
        assertThat(capture.connector.awaitFailure()).contains("d*:sku of fields.include", "Write *.d*");
    }

    @Test
    void theOfficialConnectorsSettingsAreRefused() {
        Map<String, String> config = capture.config(
                "database", "shop",
                "collection", "products",
                "pipeline", "[{\"$project\": {\"fullDocument.ssn\": 0}}]");

        assertThatThrownBy(
                        () -> Stack.exactlyOnce().create(capture.name, config).close())
                .hasMessageContainingAll("Use mongodb.include", "Use mongodb.pipeline");
    }

    @Test
    void aHiddenValueAppearsInNoRecord() {
        new RandomHistory(1).play();
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8})
    void aHiddenValueAppearsInNoRecordOfOtherHistories(int seed) {
        new RandomHistory(seed).play();
    }

    /** Random rules and writes. A value is secret if a rule hid its field under any name that its table has had. */
    private final class RandomHistory {
        private static final List<String> FIELDS = List.of("ssn", "card.number", "lines.cost", "notes");
        private static final List<String> TABLES = List.of("a", "b", "c", "d", "tmp_1", "tmp_2");

        private final int seed;
        private final Random random;
        private final Map<String, Set<String>> hiddenByName = new TreeMap<>();
        private final Map<String, Set<String>> hiddenByTable = new TreeMap<>();
        private final List<String> steps = new ArrayList<>();

        RandomHistory(int seed) {
            this.seed = seed;
            this.random = new Random(seed * 7919L);
        }

        void play() {
            Map<String, String> settings = rules();
            settings.putAll(Capture.settings(
                    "kafka.bootstrap.servers",
                    Stack.broker().bootstrapServers(),
                    "mongodb.exclude",
                    "*.tmp_*",
                    "mongodb.streams",
                    "" + (1 + random.nextInt(2)),
                    "fields.mask.secret",
                    "sixteen characters",
                    "snapshot.max.rows.per.second",
                    "20"));
            settings.putAll(seed % 2 == 0 ? Map.of() : Capture.settings(TYPED));
            settings.putAll(
                    List.of(Map.<String, String>of(), Map.of("updates", "changes"), Map.of("record.shape", "row"))
                            .get(seed % 3));
            steps.add(settings.toString());
            for (String table : TABLES.subList(0, 3)) {
                if (random.nextBoolean()) {
                    capture.withImages(table);
                }
                write(table);
            }
            capture.connector = Stack.exactlyOnce().create(capture.name, capture.config(pairs(settings)));
            capture.awaitStream();
            for (int round = 0; round < 2; round++) {
                operate();
                capture.whileStopped(this::operate);
                capture.catchUp();
            }
            upsert("last", 1, "{ssn: 'the end'}");
            capture.connector.await("the last row", () -> !capture.ops("last").isEmpty());
            capture.catchUp();

            assertThat(everything()).as("%s", steps).contains("open", "the end").doesNotContain("SECRET");
        }

        private Map<String, String> rules() {
            Map<String, List<String>> entries = new TreeMap<>();
            for (String table : TABLES.subList(0, 3)) {
                String field = pick(FIELDS);
                String prefix = pick(List.of(table, table + "*", capture.name + "." + table, "*." + table)) + ":";
                hiddenByName.put(table, Set.of(field));
                String setting = pick(List.of("fields.exclude", "fields.mask", "fields.include"));
                entries.computeIfAbsent(setting, absent -> new ArrayList<>())
                        .add(
                                switch (setting) {
                                    case "fields.exclude" -> prefix + field;
                                    case "fields.mask" -> prefix + field + pick(List.of(":hash", ":constant(x)"));
                                    default ->
                                        FIELDS.stream()
                                                .filter(other -> !other.equals(field))
                                                .map(other -> prefix + other)
                                                .collect(Collectors.joining(","));
                                });
            }
            Map<String, String> settings = new TreeMap<>();
            entries.forEach((setting, list) -> settings.put(setting, String.join(",", list)));
            return settings;
        }

        private void operate() {
            for (int i = 0; i < 30; i++) {
                List<String> existing = List.copyOf(hiddenByTable.keySet());
                int choice = random.nextInt(20);
                if (choice < 12 || existing.size() < 2) {
                    write(choice < 3 || existing.isEmpty() ? pick(TABLES) : pick(existing));
                    continue;
                }
                String from = pick(existing);
                String to = pick(TABLES);
                if (choice < 17 && !from.equals(to)) {
                    steps.add(from + " to " + to);
                    rename(from, to);
                    Set<String> hidden = hiddenByTable.remove(from);
                    hidden.addAll(hiddenByName.getOrDefault(to, Set.of()));
                    hiddenByTable.put(to, hidden);
                } else if (choice < 19) {
                    capture.collection(from).deleteOne(bson("{_id: " + random.nextInt(3) + "}"));
                } else {
                    steps.add("drop " + from);
                    capture.collection(from).drop();
                    hiddenByTable.remove(from);
                }
            }
        }

        private void write(String table) {
            Set<String> hidden = hiddenByTable.computeIfAbsent(
                    table, absent -> new HashSet<>(hiddenByName.getOrDefault(table, Set.of())));
            List<String> values = FIELDS.stream()
                    .map(field -> "'" + (hidden.contains(field) ? "SECRET" : "open") + steps.size() + "'")
                    .toList();
            steps.add("write " + table);
            int id = random.nextInt(3);
            if (random.nextBoolean()) {
                upsert(
                        table,
                        id,
                        "{ssn: %s, 'card.number': %s, 'lines.1.cost': %s, notes: [%s]}".formatted(values.toArray()));
            } else {
                capture.collection(table)
                        .replaceOne(
                                bson("{_id: " + id + "}"),
                                bson("{ssn: %s, card: {number: %s}, lines: [{cost: %s}, {}], notes: {text: %s}}"
                                        .formatted(values.toArray())),
                                new ReplaceOptions().upsert(true));
            }
        }

        private String pick(List<String> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }

    private void start(String[] format, String... pairs) {
        Map<String, String> settings = Capture.settings(format);
        settings.putAll(Capture.settings(pairs));
        capture.start(pairs(settings));
    }

    private static String[] pairs(Map<String, String> settings) {
        List<String> pairs = new ArrayList<>();
        settings.forEach((name, value) -> pairs.addAll(List.of(name, value)));
        return pairs.toArray(String[]::new);
    }

    private void rename(String from, String to) {
        capture.collection(from)
                .renameCollection(new MongoNamespace(capture.name, to), new RenameCollectionOptions().dropTarget(true));
    }

    private void upsert(String table, int id, String fields) {
        capture.collection(table)
                .updateOne(bson("{_id: " + id + "}"), bson("{$set: " + fields + "}"), new UpdateOptions().upsert(true));
    }

    /** The keys, values and headers of all the connector's topics, the status topic among them, and its offsets. */
    private String everything() {
        try (TopicReader topics = Stack.broker().read(Pattern.compile(capture.name + "\\..*"))) {
            return topics.messages().stream().map(Message::toString).collect(Collectors.joining("\n"))
                    + capture.connector.offsets();
        }
    }
}
