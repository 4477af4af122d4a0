package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.UuidRepresentation;
import org.junit.jupiter.api.Test;

/** The settings that decide what the record of an update holds. */
class UpdateContentsIT {
    @Test
    void anUpdateHasItsRowAndItsChangesWithLegacyUuidsAsText() {
        UUID id = UUID.randomUUID();
        BsonBinary legacy = new BsonBinary(id, UuidRepresentation.C_SHARP_LEGACY);
        try (Capture capture = new Capture()) {
            MongoCollection<BsonDocument> rows = capture.collection("rows");
            rows.insertOne(bson("{name: 'Ann'}").append("_id", legacy));
            capture.startReconciling(
                    "record.format",
                    "typed",
                    "value.converter",
                    "JsonConverter",
                    "value.converter.schemas.enable",
                    "false",
                    "updates",
                    "both",
                    "mongodb.uuid.legacy",
                    "CSharp",
                    "fields.exclude",
                    "**.ssn");
            capture.connector.await("the snapshot", () -> capture.count("rows", "r") == 1);
            rows.updateOne(
                    bson("{}"),
                    new BsonDocument("$set", bson("{kin: [{ssn: 1, age: 5}]}").append("ref", legacy)));
            capture.connector.await("the update", () -> capture.count("rows", "u") == 1);
            rows.drop();
            capture.connector.await("the delete", () -> capture.count("rows", "d") == 1);

            List<Message> sent = capture.topic("rows").messages();
            assertThat(sent.subList(0, 3))
                    .extracting(Message::key)
                    .containsOnly(sent.get(0).key());
            assertThat(List.of(
                            sent.get(0).after(),
                            sent.get(1).after(),
                            sent.get(2).before()))
                    .extracting(row -> row.path("_id").asText())
                    .containsOnly(id.toString());
            assertThat(sent.get(1).after())
                    .isEqualTo(json("{_id: '%s', name: 'Ann', kin: [{age: 5}], ref: '%s'}".formatted(id, id)));
            assertThat(sent.get(1).json().at("/changes/set").toString())
                    .contains("kin", "age", "ref")
                    .doesNotContain("name", "ssn");

            capture.connector.patch(Map.of("mongodb.uuid.legacy", "java"));
            assertThat(capture.connector.awaitFailure()).contains("mongodb.uuid.legacy was csharp, and is now java");
        }
    }

    @Test
    void aMissingImageStopsTheTaskUntilItIsLetThrough() {
        try (Capture capture = new Capture()) {
            MongoCollection<BsonDocument> rows = capture.withImages("rows");
            rows.insertOne(bson("{_id: 1, n: 0}"));
            capture.start("on.image.missing", "fail");
            capture.connector.await("the snapshot", () -> capture.count("rows", "r") == 1);
            rows.updateOne(bson("{}"), bson("{$set: {n: 1}}"));
            capture.connector.await("the update", () -> capture.count("rows", "u") == 1);
            capture.database.runCommand(bson("{collMod: 'rows', changeStreamPreAndPostImages: {enabled: false}}"));
            rows.updateOne(bson("{}"), bson("{$set: {n: 2}}"));

            assertThat(capture.connector.awaitFailure()).contains("old row", "on.image.missing=send");
            assertThat(Stack.exactlyOnce()
                            .validate(capture.config("on.image.missing", "fail"))
                            .get("on.image.missing"))
                    .singleElement()
                    .asString()
                    .contains("collMod");
            capture.connector.patch(Map.of("on.image.missing", "send"));
            // The task shows as failed until its successor has started.
            Wait.forThis("the second update").until(() -> capture.count("rows", "u") == 2);
            capture.assertTopicsEqual("rows");
        }
    }
}
