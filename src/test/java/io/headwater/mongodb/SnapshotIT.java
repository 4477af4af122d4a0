package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import io.headwater.rig.Json;
import io.headwater.rig.LocalTask;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots beside the stream, on a real MongoDB. */
class SnapshotIT {
    private static final int CAPPED_POSITION_LOST = 136;

    private static final List<String> IDS = List.of(
            "{$minKey: 1}",
            "null",
            "{$numberDouble: 'NaN'}",
            "-1.5",
            "1",
            "{$numberLong: '9007199254740993'}",
            "{$numberDecimal: '1E+40'}",
            "''",
            "'1'",
            "'a'",
            "'B'",
            "'507f1f77bcf86cd799439011'",
            "{}",
            "{a: 1, b: 'x'}",
            "{b: 'x', a: 1}",
            "{$binary: {base64: 'AQ==', subType: '00'}}",
            "{$uuid: '73ffd264-44b3-4c69-90e8-e7d1dfc035d4'}",
            "{$oid: '507f1f77bcf86cd799439011'}",
            "false",
            "{$date: -1}",
            "{$timestamp: {t: 1, i: 2}}",
            "{$code: 'f()'}",
            "{$maxKey: 1}");

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(
            strings = {", collation: {locale: 'en', strength: 2}", ", clusteredIndex: {key: {_id: 1}, unique: true}"})
    void idsOfEveryTypeInOtherKindsOfCollection(String options) {
        idsOfEveryTypeAreSnapshottedOnceThroughCrashes(options);
    }

    @ParameterizedTest
    @ValueSource(strings = "")
    void idsOfEveryTypeAreSnapshottedOnceThroughCrashes(String options) {
        capture.database.runCommand(bson("{create: 'mixed'" + options + "}"));
        List<BsonDocument> documents = Stream.concat(
                        IDS.stream(),
                        IntStream.range(0, 110).mapToObj(i -> i % 2 == 0 ? "'k" + i + "'" : "'K" + i + "'"))
                .map(id -> bson("{_id: " + id + "}"))
                .toList();
        capture.collection("mixed").insertMany(documents);
        Map<String, String> config = capture.config("snapshot.chunk.rows", options.isEmpty() ? "1" : "3");

        List<SourceRecord> rows = Capture.snapshotThroughCrashes(config, List.of(1, 2, 35, 94));

        assertThat(rows).extracting(SourceRecord::key).doesNotHaveDuplicates();
        assertThat(rows)
                .extracting(row ->
                        Json.parse(new String((byte[]) row.value(), UTF_8)).get("after"))
                .containsExactlyInAnyOrderElementsOf(documents.stream()
                        .map(document -> Json.parse(document.toJson()))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "changes"})
    void writesBetweenAChunksReadAndItsSendingWin(String updates) {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 4);
        // Validation reads a row too, so it must be over before reads hang.
        capture.connector = Stack.exactlyOnce().createStopped(capture.name, capture.config("updates", updates));
        // The server reads the chunk, and then hangs before it replies.
        String failPoint = "'waitAfterCommandFinishesExecution'";
        long entered = capture.admin("{configureFailPoint: " + failPoint
                        + ", mode: 'alwaysOn', data: {commands: ['find'], ns: '" + capture.name + ".rows'}}")
                .getNumber("count")
                .longValue();
        try {
            capture.connector.resume();
            capture.admin(
                    "{waitForFailPoint: " + failPoint + ", maxTimeMS: 120000, timesEntered: " + (entered + 1) + "}");
            rows.deleteOne(bson("{_id: 0}"));
            rows.replaceOne(bson("{_id: 1}"), bson("{version: 1}"));
            rows.updateOne(bson("{_id: 2}"), bson("{$set: {version: 2}}"));
            capture.awaitStream();
        } finally {
            capture.admin("{configureFailPoint: " + failPoint + ", mode: 'off'}");
        }
        capture.assertTopicsEqual("rows");

        List<String> snapshotted = capture.topic("rows").messages().stream()
                .filter(message -> message.op().equals("r"))
                .map(message -> message.after().toString())
                .toList();
        assertThat(capture.ops("rows")).startsWith("d", "tombstone", "u", "u");
        // A partial change leaves the reader without the rest of its row, so that row is read again.
        assertThat(snapshotted)
                .isEqualTo(
                        updates.equals("whole")
                                ? List.of("{\"_id\":3,\"version\":0}")
                                : List.of("{\"_id\":2,\"version\":2}", "{\"_id\":3,\"version\":0}"));
    }

    @Test
    void asManyChunksAreReadAtOnceAsThereAreThreads() {
        String[] collections = {"a", "b", "c", "d", "e", "f"};
        Stream.of(collections).forEach(collection -> capture.fill(collection, 5));
        String failPoint = "{configureFailPoint: 'waitAfterCommandFinishesExecution', mode: ";
        String reads = "{currentOp: 1, 'command.$db': '" + capture.name + "', 'command.find': {$exists: true}}";
        capture.connector = Stack.exactlyOnce().createStopped(capture.name, capture.config("snapshot.threads", "3"));
        capture.admin(failPoint + "'alwaysOn', data: {commands: ['find']}}");
        try {
            capture.connector.resume();
            Wait.forThis("three reads, and no more")
                    .during(Duration.ofSeconds(2))
                    .untilAsserted(() ->
                            assertThat(capture.admin(reads).getArray("inprog")).hasSize(3));
        } finally {
            capture.admin(failPoint + "'off'}");
        }
        capture.assertTopicsEqual(collections);
    }

    @Test
    void wideningSnapshotsOnlyWhatIsNewAndEachTagSnapshotsOnce() {
        capture.fill("first", 20);
        capture.fill("second", 30);
        capture.start("mongodb.include", capture.name + ".first");
        capture.catchUp();

        capture.whileStopped(() -> {}, "mongodb.include", capture.name + ".*");
        capture.assertTopicsEqual("first", "second");
        assertThat(List.of(capture.count("first", "r"), capture.count("second", "r")))
                .containsExactly(20L, 30L);

        capture.whileStopped(() -> capture.fill("third", 5), "snapshot.again", "second:monday");
        capture.catchUp();
        capture.whileStopped(() -> {});
        capture.catchUp();
        assertThat(List.of(capture.count("first", "r"), capture.count("second", "r")))
                .containsExactly(20L, 60L);
        assertThat(capture.ops("third")).containsOnly("c").hasSize(5);
        assertThat(capture.status("snapshot-done"))
                .extracting(status -> status.path("rows_done").asInt())
                .containsExactly(20, 30, 30);
    }

    @Test
    void changingTheListsInMidSnapshotLosesAndRepeatsNothing() {
        List.of("kept", "left", "added").forEach(collection -> capture.fill(collection, 100));
        capture.start("mongodb.exclude", "*.added", "snapshot.chunk.rows", "2", "snapshot.max.rows.per.second", "4");
        try (Churn churn = new Churn(capture, List.of("kept"), 100)) {
            capture.connector.await("some rows", () -> capture.count("kept", "r") + capture.count("left", "r") > 0);
            capture.whileStopped(
                    () -> assertThat(capture.status("snapshot-done")).isEmpty(),
                    "mongodb.exclude",
                    "*.left",
                    "snapshot.max.rows.per.second",
                    "0",
                    "snapshot.chunk.rows",
                    "50");
            churn.awaitMore(10);
            churn.assertEachChangeCameOnce(capture);
        }

        capture.assertTopicsEqual("kept", "added");
        assertThat(capture.count("added", "r")).isEqualTo(100);
        assertThat(capture.count("left", "r")).isLessThan(100);
        assertThat(Stack.exactlyOnce().log())
                .contains("Snapshot completed for " + capture.name + ".added: 100 of about 100 rows done");
    }

    @Test
    void narrowingGoesOnFromAnEventThatTheNewFilterHides() {
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), capture.config(), offsets)) {
            task.until(record -> record.sourceOffset() != null);
            capture.fill("kept", 1);
            capture.fill("hidden", 1);
            capture.collection("kept").insertOne(bson("{_id: 'next'}"));
            task.rows(2);
        }
        try (LocalTask task =
                new LocalTask(new MongoDbSourceConnector(), capture.config("mongodb.exclude", "*.hidden"), offsets)) {
            assertThat(((Struct) task.rows(1).get(0).key()).getString("id")).isEqualTo("next");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"report", "*"})
    void dropsAndRenamesAreAnnouncedAndWhatArrivesIsSnapshotted(String watched) {
        capture.fill("report", 3);
        capture.fill("raw", 5);
        capture.startReconciling(
                "mongodb.include", capture.name + "." + watched, "mongodb.exclude", "*.raw", "on.drop", "truncate");
        capture.catchUp();
        capture.collection("raw").aggregate(List.of(bson("{$out: 'report'}"))).toCollection();
        capture.catchUp();
        capture.whileStopped(() -> {
            capture.database.drop();
            capture.fill("report", 1);
        });
        capture.catchUp();
        capture.collection("report").renameCollection(new MongoNamespace(capture.name, "raw"));
        capture.catchUp();
        capture.whileStopped(() -> capture.fill("report", 2));
        capture.catchUp();

        assertThat(String.join("", capture.ops("report"))).isEqualTo("rrr" + "trrrrr" + "tc" + "tcc");
        assertThat(capture.status("rename")).hasSize(2);
        assertThat(capture.status("drop")).hasSize(1);
    }

    @Test
    void aDropStopsTheTaskIfAskedAndTheFixGoesOn() {
        capture.fill("rows", 1);
        capture.start("on.drop", "fail");
        capture.catchUp();
        capture.collection("rows").drop();
        assertThat(capture.connector.awaitFailure()).contains(capture.name + ".rows was dropped", "set on.drop");

        capture.whileStopped(() -> capture.fill("rows", 1), "on.drop", "announce");
        capture.catchUp();
        assertThat(capture.ops("rows")).containsExactly("r", "c");
    }

    @Test
    @Tag("slow")
    void changingStreamsAndTasksLosesAndRepeatsNothing() {
        List<String> collections = List.of("a", "b", "c", "d", "e", "f");
        collections.forEach(collection -> capture.fill(collection, 500));
        capture.start("snapshot.chunk.rows", "3", "snapshot.max.rows.per.second", "6");
        try (Churn churn = new Churn(capture, collections, 500)) {
            capture.connector.await(
                    "some rows", () -> collections.stream().anyMatch(name -> capture.count(name, "r") > 0));
            capture.connector.patch(Capture.settings("mongodb.streams", "3", "tasks.max", "3"));
            capture.connector.awaitTasks(3);
            churn.awaitMore(60);
            capture.connector.patch(Capture.settings("mongodb.streams", "2", "operations", "update"));
            capture.connector.awaitTasks(2);
            assertThat(capture.status("snapshot-done")).hasSizeLessThan(collections.size());
            capture.connector.patch(Capture.settings(
                    "tasks.max", "1", "snapshot.max.rows.per.second", "0", "snapshot.chunk.rows", "200"));
            capture.connector.awaitTasks(1);
            capture.catchUp();
            capture.connector.patch(Capture.settings("mongodb.streams", "3", "tasks.max", "2"));
            capture.connector.awaitTasks(2);
            churn.awaitMore(60);
            capture.connector.patch(Capture.settings("mongodb.streams", "1"));
            capture.connector.awaitTasks(1);
            churn.assertEachChangeCameOnce(capture);
        }
    }

    @Test
    @Tag("slow")
    void aSnapshotOutlastsTheOplogAndAGapIsRepairedIfAsked() {
        try (MongoDeployment tiny = MongoDeployment.own()
                        .arguments("--oplogSize", "1", "--syncdelay", "1")
                        .replicaSet(1);
                Capture own = new Capture(tiny)) {
            own.fill("rows", 1000);
            own.startReconciling(
                    "snapshot.chunk.rows", "5", "snapshot.max.rows.per.second", "5", "on.position.lost", "snapshot");
            try (Churn churn = new Churn(own, List.of("rows"), 1000)) {
                rollOver(own, own::awaitStream);
                own.connector.await(
                        "a report", () -> !own.status("snapshot-progress").isEmpty());
                assertThat(own.status("snapshot-progress")
                                .get(0)
                                .path("rows_expected")
                                .asInt())
                        .isEqualTo(1000);
                assertThat(own.status("snapshot-done")).isEmpty();
                assertThat(own.count("rows", "u")).isPositive();
                own.connector.patch(
                        Capture.settings("snapshot.max.rows.per.second", "0", "snapshot.chunk.rows", "500"));
                churn.assertEachChangeCameOnce(own);
            }
            assertThat(own.status("gap")).isEmpty();

            own.whileStopped(() -> {
                own.collection("rows").insertOne(bson("{_id: 'in the gap'}"));
                own.collection("rows").deleteOne(bson("{_id: 7}"));
                rollOver(own, () -> {});
            });
            own.assertTopicsEqual("rows");
            assertThat(own.status("gap")).hasSize(1);
        }
    }

    private static void rollOver(Capture capture, Runnable afterEachWrite) {
        MongoCollection<BsonDocument> oplog =
                capture.mongo.client().getDatabase("local").getCollection("oplog.rs", BsonDocument.class);
        BsonTimestamp last = oplog.find().sort(bson("{$natural: -1}")).first().getTimestamp("ts");
        Wait.forThis("the oplog to roll over")
                .ignoreExceptionsMatching(
                        e -> e instanceof MongoException error && error.getCode() == CAPPED_POSITION_LOST)
                .until(() -> {
                    capture.mongo
                            .client()
                            .getDatabase("other")
                            .getCollection("filler")
                            .insertOne(new Document("filler", "x".repeat(200_000)));
                    afterEachWrite.run();
                    return oplog.find().first().getTimestamp("ts").compareTo(last) > 0;
                });
    }
}
