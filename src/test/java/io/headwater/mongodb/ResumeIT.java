package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.mongodb.client.MongoCollection;
import io.headwater.config.Start;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.ResumeToken;
import io.headwater.rig.Wait;
import io.headwater.spi.Batch;
import io.headwater.spi.Database;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Meters;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which stored positions resume, and which are lost. */
class ResumeIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    /** Leaves the connector stopped, with the token of an insert into {@code orders} as its position. */
    private void stopAfterAnInsert() {
        capture.start("mongodb.include", capture.name + ".orders", "start.from", "now", "heartbeat.interval", "1h");
        capture.fill("orders", 1);
        capture.connector.await("the insert", () -> capture.count("orders", "c") == 1);
        capture.connector.stop();
    }

    private void editPosition(Consumer<BsonDocument> edit) {
        JsonNode offsets = capture.connector.offsets();
        ObjectNode offset = (ObjectNode) offsets.at("/0/offset");
        BsonDocument position = bson(offset.path("position").asText());
        edit.accept(position);
        offset.put("position", position.toJson());
        capture.connector.alterOffsets(offsets);
    }

    @Test
    void aPositionWhoseLabelHasNoScopeResumesUnderAnotherScope() {
        stopAfterAnInsert();
        // As 0.2.1 wrote it.
        editPosition(position -> position.put("filter", new BsonString("5be0a1c3-bare")));
        capture.withImages("items").insertOne(bson("{_id: 1, n: 1}"));
        capture.collection("items").deleteOne(bson("{}"));
        capture.connector.patch(Capture.settings("mongodb.include", capture.name + ".items"));
        capture.connector.resume();

        capture.connector.awaitAsserted(
                "the changes", () -> assertThat(capture.ops("items")).containsExactly("c", "d", "tombstone"));
        assertThat(capture.topic("items").messages().get(1).before()).isEqualTo(Capture.json("{_id: 1, n: 1}"));
    }

    @Test
    void aFormerStreamsTokenIsNotLookedForInThePresentScope() {
        MongoCollection<BsonDocument> orders = capture.fill("orders", 1);
        String start = now();
        capture.fill("items", 1);
        orders.insertOne(bson("{_id: 1}"));
        capture.collection("items").insertOne(bson("{_id: 1}"));
        String items = capture.name + ".items";
        String own = firstEvents(start, "mongodb.include", items)
                .events()
                .get(0)
                .position()
                .text();
        String former = firstEvents(start, "mongodb.include", capture.name + ".orders")
                .events()
                .get(0)
                .position()
                .text();

        BsonDocument position = bson(own)
                .append("sent", new BsonDocument("stream-1-of-2", bson(former).get("_data")));
        assertThat(firstEvents(position.toJson(), "mongodb.include", items).events())
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"orders, 1", "items, 1", "orders, 2"})
    void aForeignTokenIsNoticedThoughNoChangeFollowsIt(String collection, String streams) {
        stopAfterAnInsert();
        editPosition(position -> {
            String token = position.getString("_data").getValue();
            String elsewhere = token.replace(ResumeToken.collection(token).orElseThrow(), "AB".repeat(16));
            position.put("_data", new BsonString(elsewhere));
        });
        capture.connector.patch(
                Capture.settings("mongodb.include", capture.name + "." + collection, "mongodb.streams", streams));
        capture.connector.resume();

        assertThat(capture.connector.awaitFailure()).contains("position is lost", "does not know its resume token");
    }

    @Test
    void theTokenOfAnInvalidationResumesUnderAnyScope() {
        MongoCollection<BsonDocument> orders = capture.fill("orders", 1);
        BsonDocument token;
        try (var watch = orders.watch().cursor()) {
            orders.drop();
            watch.next();
            token = watch.next().getResumeToken();
        }
        capture.fill("orders", 1);
        for (String include : new String[] {".orders", ".*"}) {
            Batch batch = firstEvents(token.toJson(), "mongodb.include", capture.name + include);
            assertThat(batch.events()).singleElement().isInstanceOf(Event.Write.class);
        }
    }

    @Test
    @Tag("slow")
    void anEventIsNotRepeatedWhenOtherSettingsSplitIt() {
        MongoCollection<BsonDocument> large = capture.withImages("large");
        large.insertOne(new BsonDocument("_id", new BsonInt32(1)).append("text", new BsonString("a".repeat(9 << 20))));
        String start = now();
        large.updateOne(bson("{}"), bson("{$set: {n: 1}}"));
        large.insertOne(bson("{_id: 2}"));

        String whole = firstEvents(start, "fields.exclude", "text")
                .events()
                .get(0)
                .position()
                .text();
        String joined = firstEvents(start).events().get(0).position().text();

        assertThat(MongoPosition.parse(joined).data())
                .isEqualTo(MongoPosition.parse(whole).data());
        assertThat(firstEvents(whole).events())
                .singleElement()
                .matches(event -> !event.position().isSameAs(() -> whole));
    }

    private Database connect(String... settings) {
        return new MongoType().connect(ConnectorConfigs.parse(new MongoType(), capture.config(settings)), Meters.NONE);
    }

    private String now() {
        try (Database database = connect()) {
            return database.open("stream-1-of-1").start(new Start.Now()).text();
        }
    }

    private Batch firstEvents(String position, String... settings) {
        try (Database database = connect(settings);
                Feed feed = database.open("stream-1-of-1").openFeed(position)) {
            return Wait.forThis("an event")
                    .until(() -> feed.poll(1 << 20), batch -> !batch.events().isEmpty());
        }
    }

    @Test
    void aFeedSaysHowFarItHasReadAlsoWhenItSendsNothing() {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 1);
        String start = now();
        rows.updateOne(bson("{}"), bson("{$set: {other: 1}}"));
        long written = System.currentTimeMillis();

        // The looked-up document fails the condition, so the update is read and not sent.
        try (Database database = connect("mongodb.pipeline", "{$match: {'fullDocument.n': 2}}");
                Feed feed = database.open("stream-1-of-1").openFeed(start)) {
            Batch behind = Wait.forThis("the update")
                    .until(() -> feed.poll(1 << 20), batch -> batch.readUpToMillis() != Batch.CAUGHT_UP);
            assertThat(behind.events()).isEmpty();
            assertThat(behind.lagMillis(written + 3_600_000)).isBetween(3_000_000L, 4_200_000L);
            assertThat(feed.poll(1 << 20).lagMillis(written + 3_600_000)).isZero();
        }
    }
}
