package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MongoDB 6.0 sends only the dotted form of a changed path. The profile {@code slow} runs this on each release. */
@Tag("slow")
class ChangedPathsIT {
    @Test
    void aNameThatIsANumberOrHasADotStaysOneName() {
        try (Capture capture = new Capture()) {
            MongoCollection<BsonDocument> rows = capture.collection("rows");
            String padding = ", padding: '" + "x".repeat(500) + "'}";
            rows.insertOne(bson("{_id: 1, byDay: {'0': 1, '1': 1}, list: [1, {'2': 1}], 'a.b': 1" + padding));
            rows.insertOne(bson("{_id: 2, list: [1]}"));
            capture.start("updates", "changes", "start.from", "now");
            capture.whileStopped(() -> {
                rows.updateOne(
                        bson("{_id: 1}"),
                        bson("{$set: {'byDay.0': 2, 'list.0': 2, 'list.1.2': 2}, $unset: {'byDay.1': 1}}"));
                rows.updateOne(
                        bson("{_id: 1}"),
                        List.of(bson("{$replaceWith: {$setField: {field: 'a.b', input: '$$ROOT', value: 2}}}")));
                rows.updateOne(bson("{_id: 2}"), bson("{$set: {'list.0': 2}}"));
                rows.deleteOne(bson("{_id: 2}"));
            });
            capture.connector.await("the delete", () -> capture.count("rows", "d") == 1);

            List<Message> updates = capture.topic("rows").messages().stream()
                    .filter(message -> !message.isTombstone() && message.op().equals("u"))
                    .toList();
            assertThat(updates)
                    .extracting(message -> message.json().path("changes"))
                    .containsExactly(
                            json(
                                    "{set: [{path: ['byDay', '0'], value: 2}, {path: ['list', 0], value: 2},"
                                            + " {path: ['list', 1, '2'], value: 2}], removed: [['byDay', '1']], truncated: []}"),
                            json("{set: [{path: ['a.b'], value: 2}], removed: [], truncated: []}"),
                            json("{set: [{path: ['list', 0], value: 2}], removed: [], truncated: []}"));
            assertThat(updates)
                    .noneMatch(message -> message.json().path("after").isObject());
        }
    }
}
