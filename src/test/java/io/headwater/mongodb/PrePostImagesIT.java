package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream asks for images only while a collection may keep them, and misses none for that. */
class PrePostImagesIT {
    private static final String ENABLE = "', changeStreamPreAndPostImages: {enabled: true}}";

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"create", "rename"})
    void imagesThatCameInOtherWays(String way) {
        imagesThatCameAndWentDuringAStopAreSent(way);
    }

    @ParameterizedTest
    @ValueSource(strings = "collMod")
    void imagesThatCameAndWentDuringAStopAreSent(String way) {
        capture.fill("plain", 1);
        capture.start("mongodb.exclude", "*.outside", "mongodb.uri", capture.mongo.uri() + "&appName=" + capture.name);
        capture.catchUp();
        awaitAsking(false);

        capture.whileStopped(() -> {
            switch (way) {
                case "create" -> capture.withImages("orders");
                case "collMod" -> {
                    capture.database.createCollection("orders");
                    capture.database.runCommand(bson("{collMod: 'orders" + ENABLE));
                }
                default -> capture.withImages("outside").renameCollection(new MongoNamespace(capture.name, "orders"));
            }
            MongoCollection<BsonDocument> orders = capture.fill("orders", 1);
            orders.updateOne(bson("{}"), bson("{$set: {version: 1}}"));
            orders.updateOne(bson("{}"), bson("{$set: {version: 2}}"));
            capture.database.runCommand(bson("{collMod: 'orders" + ENABLE.replace("true", "false")));
        });
        capture.catchUp();

        assertThat(capture.topic("orders").messages())
                .filteredOn(message -> message.op().equals("u"))
                .extracting(message -> message.before().path("version") + " to "
                        + message.after().path("version"))
                .containsExactly("0 to 1", "1 to 2");
        awaitAsking(false);

        capture.database.runCommand(bson("{collMod: 'plain" + ENABLE));
        awaitAsking(true);
    }

    @Test
    void aConditionOnAnAbsentPreImageSeesNull() {
        capture.fill("plain", 1);
        capture.start(
                "mongodb.pipeline",
                "{$match: {$expr: {$or: [{$eq: ['$operationType', 'insert']}, {$eq: ['$fullDocumentBeforeChange', null]}]}}}");
        capture.catchUp();
        capture.collection("plain").deleteOne(bson("{}"));
        capture.catchUp();
        assertThat(capture.ops("plain")).containsExactly("r", "d", "tombstone");
    }

    /** As the server sees it. */
    private void awaitAsking(boolean images) {
        List<BsonDocument> streams = List.of(
                bson("{$currentOp: {allUsers: true}}"),
                // A getMore is listed a moment before it has its cursor.
                bson("{$match: {appName: '" + capture.name
                        + "', 'cursor.originatingCommand.pipeline': {$exists: true}}}"),
                bson("{$replaceWith: {$first: '$cursor.originatingCommand.pipeline'}}"));
        capture.connector.await("a stream that asks for images: " + images, () -> {
            BsonDocument stage = capture.mongo
                    .client()
                    .getDatabase("admin")
                    .aggregate(streams, BsonDocument.class)
                    .first();
            return stage != null && stage.toJson().contains("whenAvailable") == images;
        });
    }
}
