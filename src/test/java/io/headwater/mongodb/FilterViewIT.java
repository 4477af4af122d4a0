package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOptions;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code $match} on the document is a view: its topic holds what matches, with no access to Kafka. */
class FilterViewIT {
    private static final int IDS = 12;
    private static final List<String> TABLES = List.of("plain", "imaged", "keyed");

    /** Each @ stands for the way to the document: through {@code fullDocument} in an event, and none in a query. */
    private static final List<String> CONDITIONS = List.of(
            "{'@n': {$gte: 2}}",
            "{'@tags': 'a'}",
            "{'@place.zone': {$ne: 1}}",
            "{'@tags': {$elemMatch: {$in: ['b', 'c']}}, '@n': {$exists: true}}",
            "{$or: [{'@place.zone': 0}, {'@tags': {$size: 1}}]}",
            "{$nor: [{'@n': {$mod: [2, 0]}}]}",
            "{$expr: {$lt: [{$ifNull: ['$@n', 9]}, 3]}}");

    private static final List<String> RESHAPINGS = List.of(
            "{$unset: '@secret'}",
            "{$set: {'@n': {$ifNull: ['$@place.zone', 3]}}}",
            "{$project: {'@n': 1, '@tags': 1, '@place': 1, '@code': 1, '@version': 1}}");

    private final Capture capture = new Capture();
    private final List<String> stages = new ArrayList<>();

    /** Every state that a document has had while it was in the view. */
    private final Map<String, Set<JsonNode>> everInView = new HashMap<>();

    private Random random;
    private int version;

    @AfterEach
    void close() {
        capture.close();
    }

    @Test
    void aDocumentLeavesAndEntersAndOneThatStaysOutsideSendsNothing() {
        List<MongoCollection<BsonDocument>> both = List.of(capture.collection("plain"), capture.withImages("imaged"));
        both.forEach(rows -> rows.insertMany(List.of(
                bson("{_id: 1, open: true, note: 'public'}"),
                bson("{_id: 2, open: false, note: 'hidden'}"),
                bson("{_id: 3, open: false, note: 'hidden'}"))));
        capture.start("mongodb.pipeline", "[{$match: {'fullDocument.open': true}}, {$unset: 'fullDocument.open'}]");
        capture.catchUp();
        both.forEach(rows -> {
            rows.updateOne(bson("{_id: 1}"), bson("{$set: {open: false, note: 'hidden'}}"));
            rows.replaceOne(bson("{_id: 2}"), bson("{open: true, note: 'public'}"));
            rows.updateOne(bson("{_id: 3}"), bson("{$set: {note: 'hidden too'}}"));
        });
        capture.collection("imaged").replaceOne(bson("{_id: 3}"), bson("{open: null}"));
        capture.collection("imaged").deleteOne(bson("{_id: 3}"));
        capture.catchUp();

        assertThat(capture.ops("plain")).containsExactly("r", "d", "tombstone", "u");
        assertThat(capture.ops("imaged")).containsExactly("r", "d", "tombstone", "c");
        assertThat(capture.topic("plain").messages().get(1).before()).isEqualTo(json("{_id: 1}"));
        assertThat(capture.topic("imaged").messages().get(1).before()).isEqualTo(json("{_id: 1, note: 'public'}"));
        for (String table : List.of("plain", "imaged")) {
            assertThat(capture.topic(table).replay().values()).containsExactly(json("{_id: 2, note: 'public'}"));
            assertThat(capture.topic(table).messages().toString()).doesNotContain("hidden");
        }
    }

    @Test
    void textIsComparedByTheCollectionsCollationAlsoIfThatIsCreatedLater() {
        capture.start("mongodb.pipeline", "{$match: {'fullDocument.country': 'no'}}");
        capture.database.runCommand(bson("{create: 'rows', collation: {locale: 'en', strength: 2},"
                + " changeStreamPreAndPostImages: {enabled: true}}"));
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        rows.insertMany(List.of(bson("{_id: 1, country: 'NO'}"), bson("{_id: 2, country: 'SE'}")));
        capture.catchUp();
        capture.whileStopped(() -> rows.updateOne(bson("{_id: 1}"), bson("{$set: {country: 'SE'}}")));
        capture.catchUp();

        assertThat(capture.ops("rows")).containsExactly("c", "d", "tombstone");
    }

    @Test
    @Tag("slow")
    void imagesThatAreTooLargeForOneQueryOrRoundAreFilteredToo() {
        MongoCollection<BsonDocument> rows = capture.withImages("rows");
        List<Integer> sizes = List.of((16 << 20) - 1000, 3 << 20, 3 << 20, 3 << 20);
        for (int id = 0; id < sizes.size(); id++) {
            rows.insertOne(bson("{_id: " + id + ", n: 0}").append("text", new BsonString("x".repeat(sizes.get(id)))));
        }
        capture.start("mongodb.pipeline", "[{$match: {'fullDocument.n': 1}}, {$unset: 'fullDocument.text'}]");
        capture.catchUp();
        capture.whileStopped(() -> rows.updateMany(bson("{}"), bson("{$inc: {n: 1}}")));
        capture.catchUp();
        assertThat(capture.topic("rows").replay()).hasSize(4);

        rows.updateMany(bson("{}"), bson("{$inc: {n: 1}}"));
        capture.catchUp();
        assertThat(capture.topic("rows").replay()).isEmpty();
    }

    @Test
    void aShortRandomHistory() {
        play(1, 45);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8})
    void moreRandomHistories(int seed) {
        play(seed, 150);
    }

    private void play(int seed, int writes) {
        random = new Random(seed * 7919L);
        String match = "{$match: " + CONDITIONS.get(seed % CONDITIONS.size()) + "}";
        stages.addAll(
                switch (seed % 4) {
                    case 0 -> List.of(match);
                    case 1 -> List.of(pick(RESHAPINGS), match, pick(RESHAPINGS));
                    case 2 -> List.of(match, pick(RESHAPINGS));
                    default -> List.of(match, pick(RESHAPINGS), "{$match: " + pick(CONDITIONS) + "}");
                });
        capture.withImages("imaged");
        capture.withImages("keyed");
        write(writes * 3 / 5);
        capture.start(
                "mongodb.pipeline", stages.toString().replace("@", "fullDocument."),
                "key.fields", "keyed:code",
                "key.unique", "true",
                "snapshot.chunk.rows", "1",
                "snapshot.max.rows.per.second", "1");
        write(writes);
        capture.awaitStream();
        // These updates are looked up long after they were made, and the rest of the snapshot is read beside them.
        capture.whileStopped(() -> write(writes), "snapshot.max.rows.per.second", "0");
        write(writes);
        capture.catchUp();

        for (String table : TABLES) {
            assertThat(capture.topic(table).replay().values())
                    .as("%s under %s", table, stages)
                    .containsExactlyInAnyOrderElementsOf(inView(table, "{}"));
            List<Message> messages = capture.topic(table).messages();
            // Only where no pre-image tells more does a delete show the _id of a document that may be hidden.
            assertThat(messages.stream()
                            .flatMap(message -> Stream.of(message.before(), message.after()))
                            .filter(row -> row.isObject() && (row.size() > 1 || !table.equals("plain"))))
                    .as("%s under %s", table, stages)
                    .isSubsetOf(everInView.get(table));
        }
        assertThat(TABLES.stream().mapToLong(table -> capture.count(table, "d")))
                .allMatch(deletes -> deletes > 0);
    }

    private void write(int writes) {
        for (int i = 0; i < writes; i++) {
            String table = TABLES.get(i % TABLES.size());
            MongoCollection<BsonDocument> rows = capture.collection(table);
            int id = random.nextInt(IDS);
            BsonDocument key = bson("{_id: " + id + "}");
            String always = "version: " + ++version + ", code: '" + id + "-" + random.nextInt(2) + "'";
            int choice = random.nextInt(10);
            if (choice == 0) {
                rows.deleteOne(key);
            } else if (choice < 4) {
                String fields = ", n: %d, place: {zone: %d}, tags: ['%s'], secret: %d}"
                        .formatted(random.nextInt(4), random.nextInt(3), pick(List.of("a", "b")), version);
                rows.replaceOne(key, bson("{" + always + fields), new ReplaceOptions().upsert(true));
            } else {
                String change = pick(List.of(
                        ", secret: " + version + "}",
                        ", n: " + random.nextInt(4) + "}",
                        ", 'place.zone': " + random.nextInt(3) + "}",
                        "}, $unset: {" + pick(List.of("n", "place", "tags")) + ": 1}",
                        "}, $push: {tags: '" + pick(List.of("a", "c")) + "'}",
                        "}, $pop: {tags: 1}"));
                rows.updateOne(key, bson("{$set: {" + always + change + "}"), new UpdateOptions().upsert(true));
            }
            everInView.computeIfAbsent(table, name -> new HashSet<>()).addAll(inView(table, key.toJson()));
        }
    }

    private List<JsonNode> inView(String table, String filter) {
        List<BsonDocument> query = Stream.concat(Stream.of("{$match: " + filter + "}"), stages.stream())
                .map(stage -> bson(stage.replace("@", "")))
                .toList();
        return capture.collection(table)
                .aggregate(query)
                .map(document -> Json.parse(document.toJson()))
                .into(new ArrayList<>());
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
