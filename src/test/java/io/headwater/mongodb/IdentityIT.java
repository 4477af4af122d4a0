package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Capture.json;
import static io.headwater.mongodb.RawBson.array;
import static io.headwater.mongodb.RawBson.binary;
import static io.headwater.mongodb.RawBson.code;
import static io.headwater.mongodb.RawBson.document;
import static io.headwater.mongodb.RawBson.pointer;
import static io.headwater.mongodb.RawBson.regex;
import static io.headwater.mongodb.RawBson.string;
import static io.headwater.mongodb.RawBson.symbol;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoBulkWriteException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.InsertManyOptions;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any {@code _id} that the server accepts is snapshotted once, updated and deleted under a key of its own. */
class IdentityIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    /** No two of these are equal to the server. */
    private static List<RawBson> ids() {
        List<RawBson> ids = new ArrayList<>();
        for (String text : RawBson.ODD_TEXTS) {
            ids.addAll(List.of(
                    string(text),
                    string(text + "\0"),
                    symbol("s" + text),
                    code(text),
                    code("", document(text, string(text))),
                    pointer(text),
                    document(text, RawBson.of("1")),
                    document("a", array(symbol(text))),
                    document("a", regex(text, ""))));
        }
        Stream.of(
                        "{$minKey: 1}",
                        "null",
                        "NaN",
                        "-1.5",
                        "1",
                        "{$numberLong: '9007199254740993'}",
                        "{$numberDecimal: '1E+40'}",
                        "''",
                        "'1'",
                        "{}",
                        "{'': 1}",
                        "{'a.b': 1}",
                        "{a: null}",
                        "{a: {$undefined: true}}",
                        "{a: {$maxKey: 1}}",
                        "{$ref: 'a', $id: 1}",
                        "false",
                        "{$oid: '507f1f77bcf86cd799439011'}",
                        "{$uuid: '73ffd264-44b3-4c69-90e8-e7d1dfc035d4'}",
                        "{$date: {$numberLong: '-9223372036854775808'}}",
                        "{$timestamp: {t: 1, i: 2}}",
                        "{$maxKey: 1}")
                .map(RawBson::of)
                .forEach(ids::add);
        ids.addAll(List.of(
                document("a", RawBson.of("1"), "a", RawBson.of("3")),
                document("a", RawBson.of("2"), "a", RawBson.of("3")),
                document("a", regex("x", "im")),
                document("a", regex("x", "mi")),
                binary(0, "AB"),
                binary(2, "AB"),
                binary(2, "\2\0\0\0AB"),
                binary(2, "\3\0\0\0AB"),
                binary(4, "AB"),
                code("", document("a", RawBson.of("{$minKey: 1}"))),
                code("", document("a", document("$minKey", RawBson.of("1"))))));
        IntStream.range(0, 300).forEach(i -> ids.add(string("caf\u00e9-%04d".formatted(i))));
        return ids;
    }

    /** Inserts those ids and random ones, each with a number {@code n} of its own, and returns how many are stored. */
    private int fill(MongoCollection<BsonDocument> rows) {
        List<RawBson> ids = ids();
        int distinct = ids.size();
        Random random = new Random(14);
        Stream.generate(() -> RawBson.random(random)).limit(200).forEach(ids::add);
        List<BsonDocument> documents = IntStream.range(0, ids.size())
                .mapToObj(n ->
                        document("_id", ids.get(n), "n", RawBson.of("" + n)).asDocument())
                .toList();
        try {
            rows.insertMany(documents, new InsertManyOptions().ordered(false));
        } catch (MongoBulkWriteException e) {
            assertThat(e.getWriteErrors())
                    .filteredOn(
                            error -> error.getIndex() < distinct || error.getCategory() != ErrorCategory.DUPLICATE_KEY)
                    .isEmpty();
        }
        return (int) rows.countDocuments();
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "key.fields", "pipeline"})
    void eachIdIsSnapshottedUpdatedAndDeletedUnderOneKey(String variant) {
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        int stored = fill(rows);
        capture.start(
                switch (variant) {
                    case "key.fields" -> new String[] {"key.fields", "_id", "key.unique", "true"};
                    case "pipeline" ->
                        new String[] {"mongodb.pipeline", "{$unset: 'fullDocument.x'}", "snapshot.chunk.rows", "20"};
                    default ->
                        new String[] {
                            "record.format", "typed", "value.converter", "org.apache.kafka.connect.json.JsonConverter"
                        };
                });
        capture.catchUp();
        rows.updateMany(bson("{}"), bson("{$set: {updated: true}}"));
        capture.catchUp();
        rows.deleteMany(bson("{}"));
        capture.catchUp();

        Map<String, List<Message>> byKey =
                capture.topic("rows").messages().stream().collect(groupingBy(Message::key));
        assertThat(byKey.size()).isEqualTo(stored);
        byKey.forEach((key, messages) -> {
            assertThat(messages).as(key).extracting(Message::op).containsExactly("r", "u", "d", "");
            assertThat(messages.get(1).after().path("n"))
                    .isEqualTo(messages.get(0).after().required("n"));
        });
        if (variant.equals("default")) {
            assertThat(byKey.values())
                    .extracting(messages -> messages.get(0).keyJson())
                    .contains(
                            json("{id: 'caf\u00e9', id_type: 'string', shard_key: null}"),
                            json("{id: 'caf\ufffd', id_type: 'string', shard_key: null}"),
                            json("{id: '\"caf\\\\uDCE9\"', id_type: 'json', shard_key: null}"));
        }
    }

    @Test
    @Tag("slow")
    void aSnapshotResumesFromTheOffsetOfAnyId() {
        int stored = fill(capture.collection("rows"));
        // Each chunk's range is read from the text that an offset would hold.
        Map<String, String> config = capture.config("snapshot.chunk.rows", "1");
        List<SourceRecord> rows = Capture.snapshotThroughCrashes(config, List.of(1, 30, 200, 150));

        assertThat(rows)
                .extracting(row ->
                        Json.parse(new String((byte[]) row.value(), UTF_8)).at("/after/n"))
                .doesNotHaveDuplicates()
                .hasSize(stored);
    }
}
