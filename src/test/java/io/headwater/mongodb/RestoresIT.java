package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** MongoDB's own ways to replace a collection's content, for a connector that can read its topics. */
class RestoresIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @Test
    void replayEqualsTheCollectionAfterOutARestoreADroppedDatabaseAndAView() {
        MongoCollection<BsonDocument> report = capture.fill("report", 12);
        report.insertOne(bson("{_id: {day: {$date: 0}, of: {$oid: '507f1f77bcf86cd799439011'}}}"));
        report.insertOne(RawBson.document("_id", RawBson.string("caf\u00e9")).asDocument());
        capture.fill("raw", 8);
        capture.startReconciling("mongodb.include", capture.name + ".report");
        capture.catchUp();

        capture.collection("raw").aggregate(List.of(bson("{$out: 'report'}"))).toCollection();
        capture.assertTopicsEqual("report");
        assertThat(capture.topic("report").messages())
                .filteredOn(message -> message.op().equals("d"))
                .extracting(Message::before)
                .hasSize(6)
                .contains(
                        json("{_id: 11}"),
                        json("{_id: 'caf\ufffd'}"),
                        json("{_id: {day: {$date: 0}, of: {$oid: '507f1f77bcf86cd799439011'}}}"));

        // What mongorestore --drop does.
        report.drop();
        capture.database.createCollection("report");
        capture.fill("report", 5).createIndex(bson("{version: 1}"));
        capture.assertTopicsEqual("report");

        capture.whileStopped(() -> {
            capture.database.drop();
            capture.fill("report", 2);
        });
        capture.assertTopicsEqual("report");

        capture.whileStopped(() -> {
            capture.fill("raw", 1).aggregate(List.of(bson("{$out: 'report'}"))).toCollection();
            report.drop();
            capture.database.createView("report", "raw", List.of());
        });
        capture.catchUp();
        assertThat(capture.topic("report").replay()).isEmpty();
    }

    @Test
    void aTopicOfFilteredEventsIsALogFromWhichNothingIsDeleted() {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 3);
        capture.startReconciling("mongodb.pipeline", "{$match: {operationType: 'insert', 'fullDocument.version': 0}}");
        capture.catchUp();
        capture.whileStopped(
                () -> {
                    rows.deleteOne(bson("{_id: 0}"));
                    rows.updateOne(bson("{_id: 1}"), bson("{$set: {version: 1}}"));
                },
                "snapshot.again",
                "rows:1");
        capture.catchUp();
        rows.drop();
        capture.catchUp();

        assertThat(capture.ops("rows")).containsExactly("r", "r", "r", "r");
        assertThat(capture.status("reconcile-started")).isEmpty();
    }
}
