package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.stream.PipelineTrial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;

/** The query by which a snapshot may use an index finds every row that random pipelines let through. */
class RowQueryIT {
    private static final List<String> TESTS = List.of(
            "{'fullDocument.n': {$gte: 2}}",
            "{'fullDocument.n': {$exists: false}}",
            "{'fullDocument.tags.0': 'a'}",
            "{'fullDocument.place.zone': {$ne: 1}}",
            "{'fullDocument.$odd': null}",
            "{fullDocument: {$type: 'object'}}",
            "{$expr: {$lt: ['$fullDocument.place.zone', '$$ROOT.fullDocument.n']}}",
            "{'documentKey._id': {$lt: 9}}",
            "{documentKey: {_id: 3}}",
            "{'ns.coll': 'rows'}",
            "{'ns.coll': 'other'}",
            "{operationType: 'delete'}");

    private static final List<String> RESHAPINGS = List.of(
            "{$unset: 'fullDocument.n'}",
            "{$unset: 'fullDocument.other'}",
            "{$set: {'fullDocument.place.zone': 1, 'fullDocument.tags': ['a']}}",
            "{$project: {'fullDocument.n': 1}}");

    private final Random random = new Random(1);

    @Test
    void noRowIsMissedAndMostQueriesAreExact() {
        try (Capture capture = new Capture()) {
            Table table = new Table(capture.name, "rows");
            MongoCollection<BsonDocument> rows = capture.collection("rows");
            rows.insertMany(IntStream.range(0, 24)
                    .mapToObj(id -> bson("{_id: %d, n: %d, place: {zone: %d}, tags: ['%s']}"
                            .formatted(id, id % 4, id % 3, id < 12 ? "a" : "b")))
                    .toList());
            int exact = 0;
            for (int i = 0; i < 40; i++) {
                String pipeline = Stream.generate(() -> random.nextInt(3) == 0 ? pick(RESHAPINGS) : match())
                        .limit(2)
                        .toList()
                        .toString();
                MongoConfig settings = new MongoConfig(
                        ConnectorConfigs.parse(new MongoType(), capture.config("mongodb.pipeline", pipeline)));
                List<BsonDocument> stages = new ArrayList<>(List.of(MongoLookup.asEvent(table, "insert", List.of())));
                stages.addAll(settings.pipeline.forRows());
                List<BsonValue> passing = rows.aggregate(stages)
                        .map(event -> event.getDocument("fullDocument").get("_id"))
                        .into(new ArrayList<>());
                try (MongoConnection connection = new MongoConnection(settings, Duration.ofSeconds(30))) {
                    List<BsonValue> found = rows.find(new PipelineTrial(connection).rowQuery(table))
                            .map(row -> row.get("_id"))
                            .into(new ArrayList<>());
                    assertThat(passing).as(pipeline).isSubsetOf(found);
                    exact += found.size() == passing.size() ? 1 : 0;
                }
            }
            assertThat(exact).isGreaterThan(20);
        }
    }

    private String match() {
        return "{$match: " + condition(2) + "}";
    }

    private String condition(int depth) {
        return depth == 0 || random.nextInt(3) == 0
                ? pick(TESTS)
                : "{%s: [%s, %s]}"
                        .formatted(pick(List.of("$and", "$or", "$nor")), condition(depth - 1), condition(depth - 1));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
