package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Updates whose documents are gone, or large, by the time that they are looked up. */
class LookupIT {
    private static final List<String> TABLES = List.of("deleted", "dropped", "renamed");

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    private void updateAndRemoveWhileStopped(String... settings) {
        TABLES.forEach(table -> capture.fill(table, 1));
        capture.start(settings);
        capture.catchUp();
        capture.whileStopped(() -> {
            TABLES.forEach(table -> capture.collection(table).updateOne(bson("{}"), bson("{$set: {version: 1}}")));
            capture.collection("deleted").deleteOne(bson("{}"));
            capture.collection("dropped").drop();
            capture.collection("renamed").renameCollection(new MongoNamespace(capture.name, "other"));
        });
        capture.catchUp();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "operations|create,update|typed|org.apache.kafka.connect.json.JsonConverter",
                "mongodb.pipeline|{$match: {operationType: {$ne: \"delete\"}}}|json|org.apache.kafka.connect.converters.ByteArrayConverter"
            })
    void anUpdateThatNoDeleteFollowsIsSentWithoutItsDocument(
            String setting, String value, String format, String converter) {
        updateAndRemoveWhileStopped(setting, value, "record.format", format, "value.converter", converter);

        for (String table : TABLES) {
            List<Message> messages = capture.topic(table).messages();
            assertThat(capture.ops(table)).containsExactly("r", "u");
            assertThat(messages.get(1).key()).isEqualTo(messages.get(0).key());
            assertThat(messages.get(1).after().isNull()).isTrue();
        }
    }

    @Test
    void aPipelineThatKeepsDeletesLeavesTheUpdateToThem() {
        updateAndRemoveWhileStopped("mongodb.pipeline", "{$match: {operationType: {$ne: 'replace'}}}");

        assertThat(capture.ops("deleted")).containsExactly("r", "d", "tombstone");
    }

    @ParameterizedTest
    @CsvSource({"record.shape, row", "key.fields, version"})
    void anUpdateThatCanHaveNoRecordIsReported(String setting, String value) {
        updateAndRemoveWhileStopped("operations", "create,update", setting, value);

        assertThat(capture.topic("deleted").messages()).hasSize(1);
        assertThat(capture.status("update-skipped"))
                .extracting(status -> status.path("table").asText())
                .isEqualTo(TABLES);
    }

    @Test
    @Tag("slow")
    void documentsThatOutgrowOneReplyAllArrive() {
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        BsonString text = new BsonString("x".repeat(500_000));
        rows.insertMany(IntStream.range(0, 130)
                .mapToObj(id -> id < 80
                        ? bson("{_id: " + id + "}")
                        : bson("{_id: " + id + "}").append("text", text))
                .toList());
        capture.start("start.from", "now", "queue.max.bytes", "268435456");
        capture.whileStopped(() -> rows.updateMany(bson("{}"), bson("{$set: {version: 1}}")));
        capture.catchUp();

        assertThat(capture.topic("rows").messages())
                .extracting(message -> message.after().path("_id").asInt())
                .isEqualTo(IntStream.range(0, 130).boxed().toList());
    }
}
