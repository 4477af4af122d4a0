package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.RenameCollectionOptions;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.mongodb.snapshot.MongoSnapshotReader;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, time series and the server's own collections are no tables, also under a name that was a table's. */
class ViewsIT {
    private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";

    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    private void timeSeries(String name) {
        capture.database.runCommand(bson("{create: '" + name + "', timeseries: {timeField: 't'}}"));
        capture.collection(name).insertOne(bson("{_id: 0, t: {$date: 0}, hunter2: 'hunter2'}"));
    }

    private String everything() {
        try (TopicReader all = Stack.broker().read(Pattern.compile(capture.name + "[.].*"))) {
            return all.messages().toString();
        }
    }

    @Test
    void lookupsSamplesAndSnapshotsDoNotReadWhatHasTakenATablesName() {
        capture.collection("secrets").insertOne(bson("{_id: 0, hunter2: 'hunter2'}"));
        capture.start(
                "on.drop",
                "announce",
                "mongodb.exclude",
                "*.secrets",
                "record.format",
                "typed",
                "value.converter",
                JSON_CONVERTER);
        capture.catchUp();
        capture.whileStopped(() -> {
            for (String name : List.of("users", "m")) {
                // A table that arrives by a rename is snapshotted.
                capture.fill("secrets_not", 1).renameCollection(new MongoNamespace(capture.name, name));
                capture.collection(name).insertOne(bson("{_id: 1}"));
                capture.collection(name).updateOne(bson("{_id: 0}"), bson("{$set: {version: 1}}"));
                capture.collection(name).drop();
            }
            capture.database.createView("users", "secrets", List.of());
            timeSeries("m");
        });
        capture.catchUp();

        assertThat(everything()).doesNotContain("hunter2");
        assertThat(capture.ops("users")).startsWith("c").doesNotContain("u", "r");
        assertThat(capture.ops("m")).startsWith("c").doesNotContain("u", "r");
    }

    @Test
    void aSnapshotEndsWhenItsTableBecomesAView() {
        capture.collection("secrets").insertOne(bson("{_id: 50, hunter2: 'hunter2'}"));
        capture.fill("users", 90);
        capture.start(
                "on.drop",
                "announce",
                "mongodb.exclude",
                "*.secrets",
                "snapshot.chunk.rows",
                "1",
                "snapshot.max.rows.per.second",
                "1");
        capture.connector.await("a row", () -> capture.count("users", "r") > 0);
        capture.collection("users").drop();
        capture.database.createView("users", "secrets", List.of());
        capture.catchUp();

        assertThat(everything()).doesNotContain("hunter2");
        assertThat(capture.status("drop")).hasSize(1);
        assertThat(capture.status("snapshot-done"))
                .extracting(status -> status.path("table").asText())
                .doesNotContain("users");
    }

    /** A chunk with index bounds is not checked afterwards, so the server must refuse it. */
    @Test
    void noRangeOfAViewOrATimeSeriesIsRead() {
        capture.fill("secrets", 3);
        capture.database.createView("users", "secrets", List.of());
        timeSeries("m");
        MongoConfig settings = new MongoConfig(ConnectorConfigs.parse(new MongoType(), capture.config()));

        try (MongoConnection connection = new MongoConnection(settings, Duration.ofSeconds(30))) {
            MongoSnapshotReader reader = new MongoSnapshotReader(connection);
            for (String text : List.of("{}", "{from: 0}", "{to: 9}", "{from: 0, to: 9}")) {
                IdRange range = IdRange.parse(text);
                assertThat(Stream.of("secrets", "users", "m")
                                .map(name -> reader.read(new Table(capture.name, name), range, 10, 10_000))
                                .map(chunk -> chunk.rows().size()))
                        .as(text)
                        .containsExactly(3, 0, 0);
            }
        }
    }

    @Test
    void aLookupDoesNotReadACollectionThatWasRenamedOverItsOwn() {
        capture.fill("rows", 1);
        capture.collection("users").insertOne(bson("{_id: 0, from: 'users'}"));
        capture.start("start.from", "now", "on.drop", "announce");
        capture.whileStopped(() -> {
            capture.collection("rows").updateOne(bson("{_id: 0}"), bson("{$set: {version: 1}}"));
            capture.collection("users")
                    .renameCollection(
                            new MongoNamespace(capture.name, "rows"), new RenameCollectionOptions().dropTarget(true));
        });
        capture.catchUp();

        assertThat(capture.ops("rows")).containsExactly("r");
    }

    @Test
    void droppingAViewOrATimeSeriesDropsNoTableAndEncryptionsStateIsNotCaptured() {
        capture.fill("rows", 1);
        capture.fill("enxcol_.rows.esc", 1);
        capture.database.createView("view", "rows", List.of());
        timeSeries("series");
        capture.start("on.drop", "announce", "mongodb.pipeline", "{$project: {'fullDocument.version': 1}}");
        capture.catchUp();
        capture.fill("enxcol_.rows.ecoc", 1);
        List.of("view", "series", "enxcol_.rows.esc", "rows")
                .forEach(name -> capture.collection(name).drop());
        capture.catchUp();

        assertThat(capture.status("drop"))
                .extracting(status -> status.path("table").asText())
                .containsExactly("rows");
        assertThat(everything()).doesNotContain("enxcol");
    }

    @Test
    void includingOnlyAViewOrATimeSeriesIsRefusedForThatReason() {
        capture.database.createView("view", "rows", List.of());
        timeSeries("series");
        for (String name : List.of("view", "series")) {
            assertThat(Stack.exactlyOnce().validate(capture.config("mongodb.include", capture.name + "." + name)))
                    .containsOnlyKeys("mongodb.include")
                    .asString()
                    .contains("is a view or a time series");
        }
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(booleans = {false})
    void theOnlyCollectionCanBecomeATimeSeriesWhileTheTaskRuns(boolean stopped) {
        theOnlyCollectionCanBecomeATimeSeriesAndACollectionAgain(stopped);
    }

    @ParameterizedTest
    @ValueSource(booleans = true)
    void theOnlyCollectionCanBecomeATimeSeriesAndACollectionAgain(boolean stopped) {
        capture.fill("m", 1);
        capture.start("mongodb.include", capture.name + ".m", "on.drop", "announce");
        capture.catchUp();
        Runnable replace = () -> {
            capture.collection("m").insertOne(bson("{_id: 1}"));
            capture.collection("m").drop();
            timeSeries("m");
            capture.collection("other").insertOne(bson("{hunter2: 1}"));
        };
        if (stopped) {
            capture.whileStopped(replace);
        } else {
            replace.run();
            capture.catchUp();
            capture.whileStopped(() -> {});
        }
        capture.catchUp();
        capture.collection("m").drop();
        capture.collection("m").insertOne(bson("{_id: 2}"));
        capture.catchUp();
        capture.whileStopped(() -> capture.collection("m").insertOne(bson("{_id: 3}")));
        capture.catchUp();

        assertThat(capture.ops("m")).containsExactly("r", "c", "c", "c");
        assertThat(capture.status("drop")).hasSize(1);
        assertThat(everything()).doesNotContain("hunter2");
    }
}
