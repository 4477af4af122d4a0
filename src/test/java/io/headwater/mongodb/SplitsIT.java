package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.RenameCollectionOptions;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.rig.Examined;
import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One collection divided by {@code mongodb.splits}. */
@Tag("slow")
class SplitsIT {
    private static final String SPLITS = "mongodb.splits";
    private static final List<String> ODD_IDS = List.of(
            "null",
            "true",
            "{$minKey: 1}",
            "{$maxKey: 1}",
            "{$date: 5}",
            "{$timestamp: {t: 1, i: 2}}",
            "''",
            "{}",
            "NaN",
            "Infinity",
            "-Infinity",
            "-0.0",
            "0.3",
            "-2.5",
            "1e300",
            "9223372036854775808.0",
            "4398046511104",
            "-4398046511104",
            "4398046511103.5",
            "{$numberLong: '-9223372036854775808'}",
            "{$numberDecimal: '0.1'}",
            "{$numberDecimal: '1E-6000'}",
            "{$numberDecimal: '1E+6000'}",
            "{$numberDecimal: '5000000000001.5'}",
            "{$numberDecimal: '5000000000004.5'}",
            "{a: {$numberDecimal: '1.5'}, b: [1, {c: null}]}",
            "{a: {$numberDecimal: '-0'}}",
            "{a: {$numberDecimal: 'NaN'}}",
            "{a: {$numberDecimal: '-Infinity'}}",
            "{$binary: {base64: 'AQI=', subType: '00'}}");

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    private String rowsIn(int parts) {
        return capture.name + ".rows:" + parts;
    }

    @Test
    void theServerPutsEveryIdInTheSameBucket() {
        Random random = new Random(1);
        MongoCollection<RawBsonDocument> values = capture.database.getCollection("values", RawBsonDocument.class);
        values.insertMany(Stream.of(
                        ODD_IDS.stream().map(RawBson::of),
                        IntStream.range(0, 40).mapToObj(n -> RawBson.of(usualId(n))),
                        Stream.generate(() -> RawBson.random(random)).limit(200))
                .flatMap(ids -> ids)
                .map(id -> new RawBsonDocument(RawBson.document("id", id).bytes()))
                .toList());
        Document bucket = new Document("$toInt", Buckets.partExpression("$id", Buckets.COUNT));

        assertThat(values.aggregate(List.of(new Document("$set", new Document("bucket", bucket))))
                        .map(BsonSlice::of)
                        .into(new ArrayList<>()))
                .filteredOn(found -> Buckets.of(found.require("id"))
                        != found.require("bucket").number())
                .extracting(found -> found.raw().toJson())
                .isEmpty();
    }

    private static String usualId(int n) {
        return switch (n % 4) {
            case 0 -> Integer.toString(n + 1);
            case 1 -> "'order-" + n + "'";
            case 2 -> "{$oid: '%024x'}".formatted(n);
            default -> "{$uuid: '" + new UUID(n, n) + "'}";
        };
    }

    @Test
    void eachDocumentIsReadOnceAndEachChangeSentOnce() {
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        List<BsonDocument> documents = Stream.concat(
                        IntStream.range(0, 4000).mapToObj(SplitsIT::usualId), ODD_IDS.stream())
                .map(id -> bson("{_id: " + id + ", version: 0}"))
                .toList();
        rows.insertMany(documents);
        capture.fill("other", 10);
        long before = Examined.by(capture.mongo.client()).documents();
        capture.start(SPLITS, rowsIn(4), "tasks.max", "4", "snapshot.chunk.rows", "400");
        capture.connector.awaitTasks(4);
        capture.catchUp();

        // The rest are samples for bounds and sizes.
        assertThat(Examined.by(capture.mongo.client()).documents() - before).isBetween(4000L, 5500L);
        capture.connector.awaitAsserted(
                "every row",
                () -> assertThat(capture.topic("rows").messages())
                        .extracting(Message::key)
                        .hasSameSizeAs(documents)
                        .doesNotHaveDuplicates());

        List<BsonDocument> changed = documents.subList(3900, documents.size());
        rows.updateMany(
                Filters.in("_id", changed.stream().map(one -> one.get("_id")).toList()), bson("{$inc: {version: 1}}"));
        try (ClientSession session = capture.mongo.client().startSession()) {
            session.withTransaction(() -> {
                rows.deleteMany(session, bson("{_id: {$gte: 1, $lte: 80}}"));
                return rows.insertMany(
                        session, Stream.generate(BsonDocument::new).limit(50).toList());
            });
        }
        capture.collection("other").deleteOne(bson("{_id: 1}"));
        capture.assertTopicsEqual("other");

        capture.connector.awaitAsserted(
                "every change",
                () -> assertThat(Stream.of("r", "u", "d", "c").map(op -> (int) capture.count("rows", op)))
                        .containsExactly(documents.size(), changed.size(), 20, 50));
        assertThat(capture.count("other", "r")).isEqualTo(10);
        assertThat(capture.count("other", "d")).isEqualTo(1);

        capture.connector.patch(Map.of(SPLITS, capture.name + ".other:4"));
        assertThat(capture.connector.awaitFailure()).contains("change the number");
    }

    @Test
    void changingTheNumberDuringASnapshotLosesAndRepeatsNothing() {
        List<String> collections = List.of("rows", "other");
        collections.forEach(collection -> capture.fill(collection, 1000));
        capture.startReconciling("snapshot.chunk.rows", "4", "snapshot.max.rows.per.second", "8");
        try (Churn churn = new Churn(capture, collections, 1000)) {
            capture.connector.await("some rows", () -> capture.count("rows", "r") + capture.count("other", "r") > 0);
            for (Map.Entry<String, Integer> next : List.of(
                    Map.entry(rowsIn(4), 4),
                    Map.entry(rowsIn(3), 2),
                    Map.entry(capture.name + ".other:2", 1),
                    Map.entry(rowsIn(4), 3))) {
                capture.connector.patch(Map.of(SPLITS, next.getKey(), "tasks.max", "" + next.getValue()));
                capture.connector.awaitTasks(next.getValue());
                churn.awaitMore(60);
            }
            assertThat(capture.count("rows", "r")).isBetween(1L, 700L);
            capture.connector.patch(
                    Map.of(SPLITS, "", "snapshot.max.rows.per.second", "0", "snapshot.chunk.rows", "200"));
            capture.connector.awaitTasks(1);
            churn.assertEachKeysChangesCameOnce(capture);
        }
    }

    @Test
    void eachSplitReconcilesItsOwnRows() {
        capture.fill("rows", 200);
        capture.startReconciling(SPLITS, rowsIn(3), "tasks.max", "2", "reconcile.interval", "1h");
        capture.connector.awaitTasks(2);
        capture.assertTopicsEqual("rows");

        capture.collection("rows").drop();
        capture.fill("rows", 120);
        capture.assertTopicsEqual("rows");
        assertThat(capture.status("drop")).hasSize(1);

        capture.fill("next", 60)
                .renameCollection(
                        new MongoNamespace(capture.name, "rows"), new RenameCollectionOptions().dropTarget(true));
        capture.assertTopicsEqual("rows");

        // A position that skips these changes leaves them to the comparisons.
        capture.connector.stop();
        capture.collection("rows").deleteMany(bson("{_id: {$lt: 20}}"));
        capture.collection("rows").updateMany(bson("{_id: {$gte: 50}}"), bson("{$set: {version: 1}}"));
        String later = MongoPosition.from(new BsonTimestamp(capture.admin("{hello: 1}")
                                .getTimestamp("operationTime")
                                .getValue()
                        + 1))
                .text();
        List<JsonNode> offsets = capture.connector
                .offsets()
                .valueStream()
                .filter(entry -> entry.at("/offset/position").isTextual())
                .toList();
        offsets.forEach(entry -> ((ObjectNode) entry.get("offset")).put("position", later));
        capture.connector.alterOffsets(offsets);
        capture.connector.patch(Map.of("reconcile.interval", "2s"));
        capture.connector.resume();
        capture.connector.awaitAsserted(
                "the comparisons",
                () -> assertThat(capture.topic("rows").replay().values())
                        .hasSize(40)
                        .filteredOn(row -> row.path("version").asInt() == 1)
                        .hasSize(10));

        int compared = capture.status("reconcile-done").size();
        capture.connector.await(
                "more comparisons", () -> capture.status("reconcile-done").size() >= compared + 4);
        assertThat(capture.count("rows", "u")).isEqualTo(10);
    }

    @Test
    void aDropThatOnlyOneFormerSplitHadPassedKeepsTheRowsSentSince() {
        capture.fill("rows", 100);
        capture.startReconciling(SPLITS, rowsIn(2), "tasks.max", "2");
        capture.connector.awaitTasks(2);
        capture.catchUp();
        JsonNode beforeDrop = capture.connector
                .offsets()
                .valueStream()
                .filter(entry -> entry.at("/partition/split").asText().equals("part-2-of-2"))
                .findFirst()
                .orElseThrow();
        capture.collection("rows").drop();
        capture.fill("rows", 60);
        capture.assertTopicsEqual("rows");

        capture.whileStopped(() -> capture.connector.alterOffsets(List.of(beforeDrop)), SPLITS, "");
        capture.connector.await("a new snapshot", () -> !capture.status("gap").isEmpty());
        capture.assertTopicsEqual("rows");
    }

    @Test
    void aFrozenSchemaIsSharedAndAFilterHolds() {
        capture.fill("rows", 300);
        capture.start(
                SPLITS,
                rowsIn(3),
                "tasks.max",
                "3",
                "mongodb.include",
                capture.name + ".rows",
                "mongodb.pipeline",
                "{$match: {'fullDocument._id': {$gte: 100}}}",
                "record.format",
                "typed",
                "schema.frozen",
                "true",
                "value.converter",
                "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable",
                "true");
        capture.connector.awaitTasks(3);
        capture.catchUp();
        capture.collection("rows").updateMany(bson("{_id: {$lt: 130}}"), bson("{$set: {version: 1}}"));
        capture.catchUp();

        capture.connector.awaitAsserted(
                "the rows",
                () -> assertThat(List.of(capture.count("rows", "r"), capture.count("rows", "u")))
                        .containsExactly(200L, 30L));
        assertThat(capture.topic("rows").messages().stream()
                        .filter(message -> !message.isTombstone())
                        .map(Message::schema)
                        .distinct())
                .hasSize(1);
    }

    @Test
    void killingOneOfTwoWorkersLosesAndRepeatsNothing() {
        FailoverIT.killOneOfTwoWorkers(
                List.of("rows"), SPLITS, database -> database + ".rows:4", Churn::assertEachKeysChangesCameOnce);
    }
}
