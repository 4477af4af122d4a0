package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code mongodb.pipeline} hides stays hidden on every way into a record. */
class PipelineIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{$unset: 'fullDocument.secret'}, {$set: {'fullDocument.twice': {$multiply: [{$size: {$range: [0, '$fullDocument.n']}}, 2]}}}]",
                "{$project: {fullDocument: {n: 1, twice: {$add: ['$fullDocument.n', '$$ROOT.fullDocument.n']}}, ns: 1}}"
            })
    void reshapingHoldsForRowsImagesAndLookups(String pipeline) {
        // $range and $size fail on an event that has no such document.
        List<MongoCollection<BsonDocument>> both = List.of(capture.collection("plain"), capture.withImages("imaged"));
        both.forEach(collection -> collection.insertOne(bson("{_id: 1, n: 1, secret: 'hunter2'}")));
        capture.start("mongodb.pipeline", pipeline);
        capture.catchUp();
        both.forEach(collection -> collection.updateOne(bson("{_id: 1}"), bson("{$set: {n: 2, secret: 'hunter3'}}")));
        capture.catchUp();
        both.forEach(collection -> collection.deleteOne(bson("{_id: 1}")));
        capture.catchUp();

        for (String collection : List.of("plain", "imaged")) {
            List<Message> messages = capture.topic(collection).messages();
            assertThat(capture.ops(collection)).containsExactly("r", "u", "d", "tombstone");
            assertThat(messages.get(0).after()).isEqualTo(json("{_id: 1, n: 1, twice: 2}"));
            assertThat(messages.get(1).after()).isEqualTo(json("{_id: 1, n: 2, twice: 4}"));
            assertThat(messages.toString()).doesNotContain("hunter");
        }
        assertThat(capture.topic("plain").messages().get(1).before().isNull()).isTrue();
        assertThat(capture.topic("imaged").messages().get(1).before()).isEqualTo(json("{_id: 1, n: 1, twice: 2}"));
    }

    @Test
    void aMatchHoldsForRowsImagesAndLookupsAndLetsDeletesThrough() {
        List<MongoCollection<BsonDocument>> both = List.of(capture.collection("plain"), capture.withImages("imaged"));
        both.forEach(collection -> collection.insertMany(
                List.of(bson("{_id: 1, open: true}"), bson("{_id: 2, open: false, note: 'hidden'}"))));
        capture.start(
                "mongodb.pipeline",
                "[{$match: {'fullDocument.open': true, $expr: {$size: {$range: [0, '$fullDocument._id']}}, 'ns.db': '"
                        + capture.name + "'}}]",
                "snapshot.chunk.rows",
                "1");
        capture.catchUp();
        both.forEach(collection -> collection.updateMany(bson("{}"), bson("{$set: {n: 1}}")));
        capture.catchUp();
        both.forEach(
                collection -> collection.updateOne(bson("{_id: 2}"), bson("{$set: {open: true, note: 'public'}}")));
        both.forEach(collection -> collection.deleteOne(bson("{_id: 1}")));

        capture.assertTopicsEqual("plain", "imaged");
        for (String collection : List.of("plain", "imaged")) {
            String enters = collection.equals("imaged") ? "c" : "u";
            assertThat(capture.ops(collection)).containsExactly("r", "u", enters, "d", "tombstone");
            assertThat(capture.topic(collection).messages().toString()).doesNotContain("hidden");
        }
    }

    @Test
    void aSnapshotThatNoRowCanPassSaysSoAndItsFixWorks() {
        String condition = "{'updateDescription.updatedFields.x': {$exists: true}}";
        MongoCollection<BsonDocument> rows = capture.fill("rows", 3);
        capture.start("mongodb.pipeline", "{$match: " + condition + "}");
        capture.catchUp();
        rows.updateOne(bson("{_id: 1}"), bson("{$set: {x: 1}}"));
        capture.catchUp();
        assertThat(capture.ops("rows")).containsExactly("u");
        assertThat(capture.status("snapshot-skipped"))
                .singleElement()
                .asString()
                .contains("mongodb.pipeline");

        capture.whileStopped(
                () -> {},
                "mongodb.pipeline",
                "{$match: {$or: [" + condition + ", {operationType: 'insert'}]}}",
                "snapshot.again",
                "rows:1");
        capture.assertTopicsEqual("rows");
        assertThat(capture.status("snapshot-skipped")).hasSize(1);
    }

    @Test
    void aStageThatMakesRowsLargerThanAChunkLosesNone() {
        capture.fill("rows", 12);
        capture.start(
                "mongodb.pipeline",
                "{$set: {'fullDocument.list': {$range: [0, 10000]}}}",
                "queue.max.bytes",
                "1048576");
        capture.catchUp();

        assertThat(capture.topic("rows").messages())
                .extracting(Message::key)
                .doesNotHaveDuplicates()
                .hasSize(12);
    }

    @Test
    void aStageThatFailsOnADocumentDoesNotQuoteIt() {
        capture.collection("rows").insertOne(bson("{_id: 1, n: 'hunter2'}"));
        String stage = "[{$set: {'fullDocument.n': {$toInt: '$fullDocument.n'}}}]";
        Map<String, String> config = capture.config("mongodb.pipeline", stage);
        assertThat(Stack.exactlyOnce().validate(config))
                .asString()
                .contains("ConversionFailure", "mongodb.pipeline")
                .doesNotContain("hunter2");

        // Validation tries only the first row.
        capture.collection("rows").insertOne(bson("{_id: 0, n: '7'}"));
        capture.connector = Stack.exactlyOnce().create(capture.name, config);

        assertThat(capture.connector.awaitFailure()).contains("ConversionFailure", "mongodb.pipeline");
        assertThat(Stack.exactlyOnce().log().contains("hunter2")).isFalse();
    }
}
