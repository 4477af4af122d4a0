package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Updates;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.ShardRemovals;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.rig.MongoProxy;
import io.headwater.rig.Stack;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Atlas is reported to do, done by a proxy of ours in front of a real server. */
class HostedServiceIT {
    private final Capture capture = new Capture();
    private final MongoProxy atlas = new MongoProxy(capture.mongo);

    @AfterEach
    void close() throws IOException {
        capture.close();
        atlas.close();
    }

    private void refuse(Predicate<String> command, String message) {
        BsonDocument error =
                bson("{ok: 0, code: 8000, codeName: 'AtlasError'}").append("errmsg", new BsonString(message));
        atlas.answer(asked -> command.test(asked.toJson()) ? error : null);
    }

    private String refusal(String... settings) {
        Map<String, String> config = capture.config(settings);
        config.put("mongodb.uri", atlas.uri());
        Map<String, List<String>> errors = Stack.exactlyOnce().validate(config);
        assertThat(errors).containsOnlyKeys("mongodb.uri");
        return errors.toString();
    }

    @Test
    void repliesWithoutAnOperationTimeAreNotTakenForAStandaloneServers() {
        BiConsumer<BsonDocument, BsonDocument> timeless =
                (command, reply) -> Stream.of("operationTime", "$clusterTime").forEach(reply::remove);
        atlas.edit(Map.of("ping", timeless, "hello", timeless));
        MongoCollection<BsonDocument> rows = capture.fill("rows", 3);

        capture.start("mongodb.uri", atlas.uri());
        rows.updateOne(bson("{_id: 1}"), bson("{$set: {a: 1}}"));

        capture.assertTopicsEqual("rows");
    }

    @Test
    void aDenialGetsAtlassRoleBesideCreateRole() {
        BsonDocument signedIn = bson("{ok: 1, authInfo: {authenticatedUsers: [{user: 'reader', db: 'admin'}]}}");
        BsonDocument denied = bson("{ok: 0, code: 8000, codeName: 'AtlasError',"
                + " errmsg: 'user is not allowed to do action [changeStream] on [shop.]'}");
        atlas.answer(command ->
                Map.of("connectionStatus", signedIn, "aggregate", denied).get(command.getFirstKey()));

        assertThat(refusal()).contains("lacks find and changeStream", "read@" + capture.name, "createRole");
        assertThat(refusal("mongodb.include", "")).contains("readAnyDatabase");

        atlas.answer(command ->
                Map.of("connectionStatus", denied, "aggregate", denied).get(command.getFirstKey()));
        assertThat(refusal()).contains("read@" + capture.name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            showExpandedEvents | the change stream
            $toHashedIndexKey  | the change stream
            $regularExpression | gaps
            collectionUUID     | lookup
            $bsonSize          | snapshot
            """)
    void validationMeetsARefusalThatTheTaskWouldMeet(String feature, String request) {
        capture.fill("rows", 1);
        refuse(command -> command.contains(feature), feature + " is not allowed in this atlas tier");

        assertThat(refusal("mongodb.streams", "2")).contains(request, "Atlas refused " + feature);
    }

    @Test
    void validationSendsImagesThroughThePipelineAsAViewDoes() {
        String view = "[{$match: {'fullDocument.a': 1}}]";
        assertThat(Stack.exactlyOnce().validate(capture.config("mongodb.pipeline", view)))
                .isEmpty();
        refuse(command -> command.contains("$unwind"), "$unwind is not allowed in this atlas tier");

        assertThat(refusal("mongodb.pipeline", view)).contains("filters images", "Atlas refused $unwind");
    }

    @Test
    void validationReadsTheCatalog() {
        refuse(command -> command.contains("listDatabases"), "listDatabases is not allowed in this atlas tier");

        assertThat(refusal("mongodb.include", "")).contains("Atlas refused listDatabases");
    }

    @Test
    @Tag("slow")
    void aServerWithoutTheSplitStageWorksUntilAnEventNeedsIt() {
        String stage = "$changeStreamSplitLargeEvent";
        refuse(command -> command.contains(stage), stage + " is not allowed or the syntax is incorrect");
        MongoCollection<BsonDocument> rows = capture.withImages("rows");
        rows.insertOne(bson("{_id: 1}"));
        capture.start("mongodb.uri", atlas.uri());
        rows.updateOne(bson("{_id: 1}"), bson("{$set: {a: 1}}"));
        capture.assertTopicsEqual("rows");

        capture.whileStopped(() -> {}, "operations", "update");
        rows.insertOne(bson("{_id: 2}").append("text", new BsonString("x".repeat(9 << 20))));
        rows.updateOne(bson("{_id: 2}"), Updates.set("a", 1));
        assertThat(capture.connector.awaitFailure()).contains("is over 16 MB", stage);

        atlas.answer(command -> null);
        capture.whileStopped(() -> {}, "fields.mask", "text");
        capture.connector.await(
                "the large update",
                () -> capture.topic("rows").messages().stream()
                        .anyMatch(message -> "u".equals(message.op())
                                && message.after().path("_id").asInt() == 2));
    }

    @ParameterizedTest
    @CsvSource({"21, true", "25, false"})
    @Tag("slow")
    void beforeMongoDb8ARouterWhoseChangelogIsClosedStopsTheTask(int wireVersion, boolean stops) {
        atlas.edit(Map.of("hello", (command, reply) -> {
            if (!command.containsKey("helloOk")) {
                reply.append("msg", new BsonString("isdbgrid")).append("maxWireVersion", new BsonInt32(wireVersion));
            }
        }));
        refuse(command -> command.contains("changelog"), "user is not allowed to do action [find]");
        MongoConfig config = new MongoConfig(
                ConnectorConfigs.parse(new MongoType(), Map.of("mongodb.uri", atlas.uri(), "topic.prefix", "p")));
        try (MongoConnection connection = new MongoConnection(config, Duration.ofSeconds(10))) {
            Throwable thrown = catchThrowable(() -> new ShardRemovals(connection).checkNoneSince(connection.now()));
            if (stops) {
                assertThat(thrown).hasMessageContainingAll("config.changelog", "read@config");
            } else {
                assertThat(thrown).isNull();
            }
        }
    }
}
