package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.Clashing;
import io.headwater.record.Lossless;
import io.headwater.record.Recorder;
import io.headwater.record.Recovery;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

class BsonValuesTest {
    private static final Map<String, String> CONNECTION = Map.of("mongodb.uri", "mongodb://localhost");
    private static final Lossless LOSSLESS = new Lossless(new MongoType(), CONNECTION, BsonCases.RECOVERY);
    private static final String SCALARS = """
            [null, true, -7, 9007199254740993, 2.0, 0.1, {"$numberDouble":"-0.0"}, {"$numberDouble":"NaN"}, "", "水\\u0000\\"",
             "5a0b1c2d3e4f5a6b7c8d9e0f", {"$oid":"5a0b1c2d3e4f5a6b7c8d9e0f"}, {"$date":1500}, {"$date":-1},
             {"$numberDecimal":"1.50"}, {"$uuid":"0f8fad5b-d9cb-469f-a165-70867728950e"}, {"$minKey":1},
             {"$binary":{"base64":"AP8=","subType":"80"}}, {"$timestamp":{"t":1,"i":2}}]""";

    @Test
    void everyCaseOfTheCorpusIsRecoveredByItself() throws IOException {
        List<RawBsonDocument> corpus = BsonCases.corpus();
        assertThat(corpus).hasSize(728);
        for (RawBsonDocument document : corpus) {
            LOSSLESS.check(List.of(BsonCases.of(document)), Map.of(), new Random(0))
                    .assertEachReadsAllOthers();
        }
    }

    @Test
    void everyCaseOfTheCorpusIsRecoveredFromOneField() throws IOException {
        List<Lossless.Case> cases =
                BsonCases.corpusInOneField().stream().map(BsonCases::of).toList();
        LOSSLESS.check(cases, Map.of(), new Random(0)).assertEachReadsAllOthers();
    }

    @Test
    void clashingDocumentsAreRecoveredUnderSchemasThatOnlyGrow() {
        List<JsonNode> scalars = Recovery.parse(SCALARS).valueStream().toList();
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<Lossless.Case> cases = Stream.generate(new Clashing(random, scalars)::document)
                    .limit(20)
                    .map(document -> BsonCases.of(BsonDocument.parse(document.toString())))
                    .toList();
            LOSSLESS.check(cases, Map.of(), random).assertEachReadsAllOthers();
        }
    }

    @Test
    void distinctIdentitiesGetDistinctKeysAndEqualOnesTheSame() {
        List<List<String>> classes = List.of(
                List.of(
                        "_id: 1",
                        "_id: NumberLong(1)",
                        "_id: 1.0",
                        "_id: NumberDecimal('1.00')",
                        "_id: 1, region: null"),
                List.of("_id: 0", "_id: -0.0", "_id: NumberDecimal('-0')"),
                List.of("_id: {a: 1, b: [2]}", "_id: {a: 1.0, b: [NumberLong(2)]}"),
                List.of("_id: 1, region: 5", "_id: 1, region: 5.0"),
                List.of("_id: 1, region: '5'"),
                List.of("_id: 1, region: 'eu'"),
                List.of("_id: '1'"),
                List.of("_id: {b: [2], a: 1}"),
                List.of("_id: '{\"a\":1,\"b\":[2]}'"),
                List.of("_id: ObjectId('5a0b1c2d3e4f5a6b7c8d9e0f')"),
                List.of("_id: '5a0b1c2d3e4f5a6b7c8d9e0f'"),
                List.of("_id: 0.1"),
                List.of("_id: NumberDecimal('0.1')"),
                List.of("_id: null"),
                List.of("_id: 'null'"),
                List.of("_id: {$date: 1}"),
                List.of("_id: '1970-01-01T00:00:00.001Z'"));
        Recorder recorder = new Recorder(new MongoType(), CONNECTION);
        Set<String> keys = new HashSet<>();
        for (List<String> equal : classes) {
            Set<String> same = new HashSet<>();
            for (String fields : equal) {
                BsonSlice document = BsonSlice.of(BsonDocument.parse("{" + fields + "}"));
                for (DocumentKey key :
                        List.of(DocumentKey.ofEvent(document), DocumentKey.ofDocument(document, List.of("region")))) {
                    Change delete = new Change(
                            Recorder.TABLE,
                            Operation.DELETE,
                            key.identity(),
                            key,
                            null,
                            null,
                            null,
                            new Origin(0, null, List.of()),
                            0);
                    recorder.write(delete).forEach(message -> same.add(Recorder.key(message)));
                }
            }
            assertThat(same).hasSize(1);
            keys.addAll(same);
        }
        assertThat(keys).hasSameSizeAs(classes);
    }
}
