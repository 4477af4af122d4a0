package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.InsertOneModel;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.spi.Batch;
import io.headwater.spi.Database;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Meters;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of write becomes, on a real MongoDB through a real worker. */
class ChangeStreamIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @Test
    void imagesGiveTheExactStatesUnderOneKey() {
        MongoCollection<BsonDocument> orders = capture.withImages("orders");
        orders.insertOne(bson("{_id: 7, n: 0}"));
        capture.start();
        capture.catchUp();
        capture.whileStopped(() -> {
            try (ClientSession session = capture.mongo.client().startSession()) {
                session.startTransaction();
                orders.updateOne(session, bson("{_id: 7}"), bson("{$set: {n: 1}}"));
                orders.replaceOne(session, bson("{_id: 7}"), bson("{n: 2}"));
                session.commitTransaction();
            }
            orders.deleteOne(bson("{_id: 7}"));
            orders.insertOne(bson("{_id: 7.0, n: 3}"));
        });
        capture.catchUp();

        List<Message> messages = capture.topic("orders").messages();
        assertThat(capture.ops("orders")).containsExactly("r", "u", "u", "d", "tombstone", "c");
        assertThat(messages)
                .extracting(Message::key)
                .containsOnly(messages.get(0).key());
        assertThat(messages.get(0).keyJson()).isEqualTo(json("{id: '7', id_type: 'number', shard_key: null}"));
        assertThat(messages)
                .extracting(message -> message.before().path("n").asInt(-1))
                .containsExactly(-1, 0, 1, 2, -1, -1);
        assertThat(messages)
                .extracting(message -> message.after().path("n").asInt(-1))
                .containsExactly(0, 1, 2, -1, -1, 3);
        List<String> transactions = messages.stream()
                .map(message -> message.json().at("/source/tx_id").asText(""))
                .toList();
        assertThat(transactions.get(1)).isNotEmpty().isEqualTo(transactions.get(2));
        assertThat(transactions.get(3)).isEmpty();
    }

    @Test
    void anUpdateIsLookedUpAndOneWhoseDocumentIsGoneIsLeftToItsDelete() {
        MongoCollection<BsonDocument> orders = capture.fill("orders", 2);
        capture.start("start.from", "now");
        capture.whileStopped(() -> {
            orders.updateMany(bson("{}"), bson("{$set: {paid: true}}"));
            orders.deleteOne(bson("{_id: 1}"));
        });
        capture.catchUp();

        List<Message> messages = capture.topic("orders").messages();
        assertThat(capture.ops("orders")).containsExactly("u", "d", "tombstone");
        assertThat(messages.get(0).after()).isEqualTo(json("{_id: 0, version: 0, paid: true}"));
        assertThat(messages.get(0).before().isNull()).isTrue();
        assertThat(messages.get(1).before()).isEqualTo(json("{_id: 1}"));
    }

    @Test
    void changesTellAnIndexFromANameThatIsANumber() {
        MongoCollection<BsonDocument> ticks = capture.collection("ticks");
        String padding = "x".repeat(500);
        ticks.insertOne(bson(
                "{_id: 1, hours: {'11': {}}, list: ['" + padding + "', 2, 3], old: 1, padding: '" + padding + "'}"));
        capture.start("updates", "changes", "start.from", "now");
        ticks.updateOne(bson("{_id: 1}"), bson("{$set: {'hours.11.57': 5, 'list.1': 9}, $unset: {old: 1}}"));
        ticks.updateOne(bson("{_id: 1}"), List.of(bson("{$set: {list: {$slice: ['$list', 2]}}}")));
        capture.catchUp();

        List<JsonNode> changes = capture.topic("ticks").messages().stream()
                .map(message -> message.json().path("changes"))
                .toList();
        assertThat(changes)
                .containsExactly(
                        json(
                                "{set: [{path: ['hours', '11', '57'], value: 5}, {path: ['list', 1], value: 9}], removed: [['old']], truncated: []}"),
                        json("{set: [], removed: [], truncated: [{path: ['list'], size: 2}]}"));
    }

    @Test
    void globsChooseCollectionsAcrossDatabasesAndLaterOnesToo() {
        capture.fill("orders", 2);
        capture.fill("orders_old", 2);
        capture.fill("users", 2);
        capture.database.createView("orders_view", "orders", List.of());
        capture.database.runCommand(bson("{create: 'orders_series', timeseries: {timeField: 't'}}"));
        capture.start(
                "mongodb.include",
                " " + capture.name + ".ord* , no_such_database.*,",
                "mongodb.exclude",
                "*_old",
                "operations",
                "Create, DELETE");
        capture.catchUp();
        for (String collection : List.of("orders", "orders_old", "users", "orders_later")) {
            capture.collection(collection).insertOne(bson("{_id: 5}"));
            capture.collection(collection).updateOne(bson("{_id: 5}"), bson("{$set: {a: 1}}"));
        }
        capture.collection("orders_series").insertOne(bson("{t: {$date: 0}}"));
        capture.catchUp();

        assertThat(capture.ops("orders")).containsExactly("r", "r", "c");
        assertThat(capture.ops("orders_later")).containsExactly("c");
        assertThat(Stream.of("orders_old", "users", "orders_view", "orders_series")
                        .map(capture::ops))
                .allMatch(List::isEmpty);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "%s.*"})
    void aListThatTakesAllStillLeavesOutTheServersOwnCollections(String include) {
        capture.start("mongodb.include", include.formatted(capture.name), "start.from", "now");
        List<String> internal = List.of("tmp.agg_out.1", "system.js");
        Stream.concat(internal.stream(), Stream.of("tmp", "systems", "水"))
                .forEach(collection -> capture.fill(collection, 1));
        capture.catchUp();

        assertThat(Stream.of("tmp", "systems").map(capture::ops)).containsOnly(List.of("c"));
        try (TopicReader all = Stack.broker().read(Pattern.compile(capture.name + "[.]" + capture.name + "[.].*"))) {
            assertThat(all.messages())
                    .extracting(message -> message.json().at("/source/table").asText())
                    .containsExactlyInAnyOrder("tmp", "systems", "水");
        }
    }

    @Test
    void eachStartBeginsWhereItSays() {
        MongoCollection<BsonDocument> log = capture.collection("log");
        log.insertOne(bson("{_id: 1}"));
        BsonDocument token;
        long second;
        try (var watch = log.watch().cursor()) {
            log.insertOne(bson("{_id: 2}"));
            token = watch.next().getResumeToken();
            log.insertOne(bson("{_id: 3}"));
            second = watch.next().getClusterTime().getTime() + 1L;
        }
        Wait.forThis("the server's next second")
                .until(() ->
                        capture.admin("{ping: 1}").getTimestamp("operationTime").getTime() >= second);
        log.insertOne(bson("{_id: 4}"));

        assertThat(firstId("start.from", "earliest")).isEqualTo("1");
        assertThat(firstId("start.from", "position", "start.position", token.toJson()))
                .isEqualTo("3");
        assertThat(firstId(
                        "start.from",
                        "Position",
                        "start.position",
                        token.getString("_data").getValue().toLowerCase(Locale.ROOT)))
                .isEqualTo("3");
        assertThat(firstId(
                        "start.from",
                        "time",
                        "start.time",
                        Instant.ofEpochSecond(second).toString()))
                .isEqualTo("4");
    }

    private String firstId(String... settings) {
        try (LocalTask task =
                new LocalTask(new MongoDbSourceConnector(), capture.config(settings), new LocalTask.Offsets())) {
            return ((Struct) task.rows(1).get(0).key()).getString("id");
        }
    }

    @Test
    void aCrashAfterAnyRecordOfATransactionResumesWithTheNext() {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 2);
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        Map<String, String> config = capture.config("start.from", "now");
        try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
            task.until(record -> true);
        }
        try (ClientSession session = capture.mongo.client().startSession()) {
            session.startTransaction();
            rows.deleteMany(session, bson("{}"));
            rows.insertOne(session, bson("{_id: 2}"));
            session.commitTransaction();
        }

        List<String> seen = new ArrayList<>();
        while (seen.size() < 5) {
            // Each run's stream has other stages.
            config.put("fields.exclude", "absent" + seen.size());
            try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
                SourceRecord record = task.rows(1).get(0);
                seen.add(((Struct) record.key()).getString("id") + (record.value() == null ? " tombstone" : ""));
            }
        }
        assertThat(seen).containsExactly("0", "0 tombstone", "1", "1 tombstone", "2");
    }

    @Test
    @Tag("slow")
    void anEventOver16MegabytesIsJoinedAlsoWhenTheStreamBreaksBetweenItsFragments() {
        MongoCollection<BsonDocument> large = capture.withImages("large");
        int size = 9 << 20;
        large.insertOne(new BsonDocument("_id", new BsonInt32(1)).append("text", new BsonString("a".repeat(size))));
        HeadwaterConfig settings = ConnectorConfigs.parse(new MongoType(), capture.config());
        try (Database database = new MongoType().connect(settings, Meters.NONE)) {
            SplitSource source = database.open("stream-1-of-1");
            Position position = source.start(new Start.Now());
            large.updateOne(
                    bson("{_id: 1}"),
                    new BsonDocument("$set", new BsonDocument("text", new BsonString("b".repeat(size)))));
            try (Feed feed = source.openFeed(position.text())) {
                // No reply holds all three fragments.
                Batch first = feed.poll(1 << 20);
                assertThat(first.events()).isEmpty();
                position = first.end();
            }
            try (Feed feed = source.openFeed(position.text())) {
                Batch batch = Wait.forThis("the event")
                        .until(
                                () -> feed.poll(1 << 20),
                                polled -> !polled.events().isEmpty());
                Change change = ((Event.Write) batch.events().get(0)).changes().get(0);
                assertThat(((BsonSlice) change.before()).require("text").text().equals("a".repeat(size)))
                        .isTrue();
                assertThat(((BsonSlice) change.after()).require("text").text().equals("b".repeat(size)))
                        .isTrue();
                position = batch.end();
            }
            large.insertOne(bson("{_id: 2}"));
            try (Feed feed = source.openFeed(position.text())) {
                Batch batch = Wait.forThis("the next")
                        .until(
                                () -> feed.poll(1 << 20),
                                polled -> !polled.events().isEmpty());
                assertThat(((Event.Write) batch.events().get(0))
                                .changes()
                                .get(0)
                                .operation())
                        .isEqualTo(Operation.CREATE);
            }
        }
    }

    @Test
    void aStreamWithoutStagesPassesOverIndexesAndAnUpdateWhosePathsAreOver16Megabytes() {
        String name = "n".repeat(20_000);
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        rows.insertOne(bson("{_id: 1, " + name + ": " + Collections.nCopies(1000, "{a: 0, b: 'unchanged'}") + "}"));
        capture.start("mongodb.include", capture.name + ".rows", "start.from", "now");
        rows.createIndex(bson("{other: 1}"));
        rows.updateOne(bson("{}"), bson("{$set: {'" + name + ".$[].a': 1}}"));
        rows.insertOne(bson("{_id: 2}"));
        capture.assertTopicsEqual("rows");

        assertThat(capture.ops("rows")).containsExactly("u", "c");
    }

    @Test
    @Tag("slow")
    void theLargestDocumentIsSnapshottedAndItsUpdateArrivesWithBothStates() {
        MongoCollection<BsonDocument> large = capture.withImages("large");
        int length = (16 << 20) - 25;
        Function<String, BsonDocument> text = letter -> new BsonDocument("text", new BsonString(letter.repeat(length)));
        large.insertOne(text.apply("a").append("_id", new BsonInt32(1)));
        String limit = Integer.toString(40 << 20);
        capture.start(
                "producer.override.max.request.size", limit,
                "producer.override.buffer.memory", limit,
                "topic.creation.default.max.message.bytes", limit);
        capture.catchUp();
        large.updateOne(bson("{_id: 1}"), new BsonDocument("$set", text.apply("b")));
        large.insertOne(bson("{_id: 2}"));
        capture.catchUp();

        capture.connector.awaitAsserted(
                "the records", () -> assertThat(capture.ops("large")).containsExactly("r", "u", "c"));
        List<Message> messages = capture.topic("large").messages();
        // Letters are counted, so that a failure does not print 16 MB.
        assertThat(List.of(
                        messages.get(0).after(),
                        messages.get(1).before(),
                        messages.get(1).after()))
                .extracting(row ->
                        row.path("text").asText().chars().boxed().collect(groupingBy(Character::toString, counting())))
                .containsExactly(Map.of("a", (long) length), Map.of("a", (long) length), Map.of("b", (long) length));
    }

    /** A transaction's events share a time, so each new cursor first repeats those that were sent. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2100})
    void aStreamThatOpensAndThenAlwaysFailsIsOneOutage(int inTransaction) {
        capture.database.createCollection("rows");
        capture.start(
                "mongodb.uri",
                capture.mongo.uri() + "&appName=" + capture.name,
                "retry.timeout",
                "2s",
                "start.from",
                "now");
        try {
            capture.admin("{configureFailPoint: 'failCommand', mode: 'alwaysOn', data: {appName: '" + capture.name
                    + "', failCommands: ['getMore'], errorCode: 462}}");
            try (ClientSession session = capture.mongo.client().startSession()) {
                List<InsertOneModel<BsonDocument>> rows = IntStream.range(0, inTransaction)
                        .mapToObj(id -> new InsertOneModel<>(bson("{_id: " + id + "}")))
                        .toList();
                session.withTransaction(
                        () -> rows.isEmpty() ? null : capture.collection("rows").bulkWrite(session, rows));
            }
            assertThat(capture.connector.awaitFailure()).contains("Gave up after", "462");
        } finally {
            capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}");
        }
    }

    @Test
    void aLostCursorIsNoOutage() {
        capture.start(
                "mongodb.uri", capture.mongo.uri() + "&timeoutMS=20000&appName=" + capture.name, "start.from", "now");
        capture.catchUp();
        try {
            capture.admin("{configureFailPoint: 'failCommand', mode: {times: 1}, data: {appName: '" + capture.name
                    + "', failCommands: ['getMore'], errorCode: 43}}");
            capture.fill("rows", 2);
            capture.catchUp();
            capture.collection("rows").insertOne(bson("{_id: 2}"));
            capture.catchUp();
        } finally {
            capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}");
        }

        assertThat(capture.ops("rows")).containsExactly("c", "c", "c");
        assertThat(Stack.exactlyOnce().log()).doesNotContain(capture.name + ": attempt 1 failed");
    }

    @Test
    void errorsThatPassAreRetried() {
        capture.fill("rows", 50);
        capture.start("mongodb.uri", capture.mongo.uri() + "&appName=" + capture.name);
        try (Churn churn = new Churn(capture, List.of("rows"), 50)) {
            for (String fault : List.of("errorCode: 10107", "errorCode: 237", "closeConnection: true")) {
                capture.admin("{configureFailPoint: 'failCommand', mode: {times: 3}, data: {appName: '" + capture.name
                        + "', failCommands: ['getMore', 'aggregate', 'find'], " + fault + "}}");
                churn.awaitMore(10);
                capture.catchUp();
            }
            churn.assertEachChangeCameOnce(capture);
        } finally {
            capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}");
        }
        assertThat(Stack.exactlyOnce().log()).contains(capture.name + ": attempt 1 failed");
    }
}
