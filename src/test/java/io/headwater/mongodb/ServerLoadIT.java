package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import io.headwater.rig.Examined;
import io.headwater.rig.Json;
import io.headwater.rig.LocalTask;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server examines about as many documents as are sent, by its own count. */
class ServerLoadIT {
    private static final int ROWS = 3000;
    private static final String CLUSTERED = ", clusteredIndex: {key: {_id: 1}, unique: true}";
    private static final String COLLATED = ", collation: {locale: 'en', strength: 2}";
    private static final List<String> ODD_IDS =
            List.of("{$minKey: 1}", "null", "{$numberDouble: 'NaN'}", "'a'", "'B'", "{a: 'x'}", "true", "{$maxKey: 1}");

    private final Capture capture = new Capture();
    private final MongoCollection<BsonDocument> rows = capture.collection("rows");
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();

    @AfterEach
    void close() {
        capture.close();
    }

    /** One row in 250 is rare, and so is each that has an odd id. */
    private void fill(String options) {
        capture.database.runCommand(bson("{create: 'rows'" + options + "}"));
        rows.insertMany(Stream.concat(
                        ODD_IDS.stream().map(id -> "{_id: " + id + ", kind: 'rare'}"),
                        IntStream.range(ODD_IDS.size(), ROWS)
                                .mapToObj(n -> "{_id: %s, kind: '%s'}"
                                        .formatted(n % 2 == 0 ? n : "'k" + n + "'", n % 250 == 9 ? "rare" : "usual")))
                .map(Capture::bson)
                .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", CLUSTERED, CLUSTERED + COLLATED})
    void lookupsExamineOnlyTheUpdatedDocuments(String options) {
        fill(options);
        rows.createIndex(bson("{kind: 1}"));
        try (LocalTask task = task("start.from", "now")) {
            task.until(record -> record.sourceOffset() != null);
        }
        long updated = rows.updateMany(bson("{kind: 'rare'}"), bson("{$set: {version: 1}}"))
                .getModifiedCount();

        Examined before = Examined.by(capture.mongo.client());
        try (LocalTask task = task("start.from", "now")) {
            assertThat(documents(task.rows((int) updated))).containsExactlyInAnyOrderElementsOf(find("{kind: 'rare'}"));
        }
        assertExaminedAtMost(before, 10 * updated);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {COLLATED, CLUSTERED})
    void soDoesASnapshotOfAnotherKindOfCollection(String options) {
        aSnapshotUsesItsFiltersIndexAndResumesAlsoWithoutIt(options);
    }

    @ParameterizedTest
    @ValueSource(strings = "")
    void aSnapshotUsesItsFiltersIndexAndResumesAlsoWithoutIt(String options) {
        fill(options);
        rows.createIndex(bson("{kind: 1}"));
        List<JsonNode> rare = find("{kind: 'rare'}");
        String[] settings = {
            "snapshot.chunk.rows",
            "8",
            "mongodb.pipeline",
            "[{$unset: 'fullDocument.absent'}, {$match: {$or: [{'ns.coll': 'other'}, {'fullDocument.kind': 'rare'}]}}]"
        };

        Examined before = Examined.by(capture.mongo.client());
        List<SourceRecord> sent = new ArrayList<>();
        for (int atMost : List.of(3, 10)) {
            try (LocalTask task = task(settings)) {
                sent.addAll(task.rows(atMost));
            }
        }
        assertExaminedAtMost(before, ROWS / 6);

        rows.dropIndex(bson("{kind: 1}"));
        settings[1] = "1000";
        sent.addAll(snapshot(settings));
        assertThat(documents(sent)).containsExactlyInAnyOrderElementsOf(rare);
    }

    @Test
    void aSnapshotExaminesEachDocumentOnceWhereNoIndexPays() {
        fill("");
        rows.createIndex(bson("{kind: 1}"));
        for (String condition : List.of("{'@kind': 'usual'}", "{'@absent': {$exists: false}}", "{'@_id': 'k2999'}")) {
            List<JsonNode> expected = find(condition.replace("@", ""));
            offsets.all().clear();
            Examined before = Examined.by(capture.mongo.client());
            List<SourceRecord> sent =
                    snapshot("mongodb.pipeline", "{$match: " + condition.replace("@", "fullDocument.") + "}");

            assertThat(Examined.by(capture.mongo.client()).documents() - before.documents())
                    .as(condition)
                    .isBetween((long) expected.size(), expected.size() + 200L);
            assertThat(documents(sent)).hasSameSizeAs(expected);
        }
    }

    private LocalTask task(String... settings) {
        Map<String, String> config = capture.config(settings);
        return new LocalTask(new MongoDbSourceConnector(), config, offsets);
    }

    private List<SourceRecord> snapshot(String... settings) {
        try (LocalTask task = task(settings)) {
            List<SourceRecord> records = new ArrayList<>(task.rows(1));
            records.addAll(task.until(record -> !record.sourceOffset().containsKey("copying")));
            return records.stream().filter(LocalTask::isRow).toList();
        }
    }

    private void assertExaminedAtMost(Examined before, long most) {
        Examined after = Examined.by(capture.mongo.client());
        assertThat(after.documents() - before.documents()).as("documents").isBetween(1L, most);
        assertThat(after.keys() - before.keys()).as("keys").isLessThanOrEqualTo(most);
    }

    private List<JsonNode> find(String filter) {
        return rows.find(bson(filter)).map(row -> Json.parse(row.toJson())).into(new ArrayList<>());
    }

    private static List<JsonNode> documents(List<SourceRecord> records) {
        return records.stream()
                .map(row -> Json.parse(new String((byte[]) row.value(), UTF_8)).get("after"))
                .toList();
    }
}
