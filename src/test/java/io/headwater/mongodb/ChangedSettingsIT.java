package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.Collection;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changed settings and tables that were dropped unseen, through a real worker and a real server. */
@Tag("slow")
class ChangedSettingsIT {
    private static final String BROKERS = "kafka.bootstrap.servers";

    @Test
    void oneConnectorGoesThroughEachKindOfChange() {
        try (Capture capture = new Capture()) {
            for (int id = 0; id < 6; id++) {
                capture.collection("users")
                        .insertOne(bson("{_id: " + id + ", n: " + id + ", ssn: 'PRIVATE', born: {$date: 0}}"));
            }
            capture.fill("other", 2);
            // The worker's own converter writes the values at first.
            var config = capture.config(
                    "record.format", "typed", BROKERS, Stack.broker().bootstrapServers());
            config.remove("value.converter");
            capture.connector = Stack.exactlyOnce().create(capture.name, config);
            awaitUsers(capture, rows -> assertThat(rows).hasSize(6));
            capture.catchUp();

            change(
                    capture,
                    "fields.exclude",
                    "users:ssn",
                    "value.converter",
                    "JsonConverter",
                    "value.converter.schemas.enable",
                    "false");
            awaitUsers(capture, rows -> assertThat(rows).hasSize(6).noneMatch(row -> row.hasNonNull("ssn")));
            assertThat(capture.count("other", "r")).isEqualTo(2);

            change(capture, "key.fields", "users:_id", "key.unique", "true");
            capture.connector.await("the new keys", () -> capture.count("users", "r") == 18);
            assertThat(capture.ops("users").subList(12, 24)).containsOnly("d", "tombstone");
            assertThat(capture.topic("users").replay().keySet()).hasSize(6).noneMatch(key -> key.contains("id_type"));

            change(capture, "mongodb.pipeline", "{$match: {'fullDocument.n': {$lt: 4}}}");
            awaitUsers(capture, rows -> assertThat(rows).hasSize(4));
            capture.catchUp();

            int records = capture.ops("users").size();
            change(capture, "fields.mask", "users:born:constant");
            assertThat(capture.connector.awaitFailure()).contains("born has the type timestamp", "topic.prefix");
            assertThat(capture.ops("users")).hasSize(records);

            change(capture, "topic.prefix", capture.name + "v2");
            try (TopicReader moved = Stack.broker().read(capture.name + "v2." + capture.name + ".users")) {
                capture.connector.awaitAsserted(
                        "the new topic",
                        () -> assertThat(moved.messages())
                                .extracting(Message::after)
                                .extracting(row -> row.path("born").asText())
                                .containsExactly("****", "****", "****", "****"));
            }
            assertThat(capture.ops("users")).hasSize(records);
        }
    }

    @Test
    void afterAResetADroppedCollectionIsClearedAndOneThatTheUserMayNotReadIsNot() {
        try (MongoDeployment secured = MongoDeployment.own().secured().replicaSet(1);
                Capture capture = new Capture(secured)) {
            capture.fill("kept", 2);
            capture.fill("hidden", 2);
            capture.fill("order lines", 2);
            capture.fill("left", 2);
            capture.admin("{createRole: 'reader', roles: [], privileges: [" + privilege(capture, "", "find") + ","
                    + privilege(capture, "", "changeStream") + "]}");
            capture.admin("{createUser: 'reader', pwd: 'hunter2', roles: ['reader']}");
            String uri = "mongodb://reader:hunter2@127.0.0.1:" + secured.port() + "/?replicaSet=rs&tls=true";
            capture.start("mongodb.uri", uri, BROKERS, Stack.broker().bootstrapServers());
            capture.assertTopicsEqual("kept", "hidden", "left");
            TopicReader lines = capture.topic("order_lines-a5bf4119bc");
            assertThat(lines.replay()).hasSize(2);

            capture.connector.stop();
            capture.connector.patch(Capture.settings("mongodb.exclude", "*.left"));
            capture.connector.resetOffsets();
            capture.collection("order lines").drop();
            capture.collection("left").drop();
            capture.admin("{updateRole: 'reader', privileges: [" + privilege(capture, "", "changeStream") + ","
                    + privilege(capture, "kept", "find") + "," + privilege(capture, "order lines", "find") + "]}");
            capture.connector.resume();

            // A start needs the stream's position, and a user who may not read every collection gets none.
            assertThat(capture.connector.awaitFailure()).contains("lacks a privilege");
            assertThat(capture.status("drop")).isEmpty();
            capture.admin("{grantPrivilegesToRole: 'reader', privileges: [" + privilege(capture, "", "find") + "]}");
            capture.whileStopped(() -> {});
            capture.connector.await("the deletes", () -> lines.replay().isEmpty());
            assertThat(capture.status("drop"))
                    .extracting(drop -> drop.path("table").asText())
                    .containsExactly("order lines");
            assertThat(capture.topic("hidden").replay()).hasSize(2);
            assertThat(capture.topic("left").replay()).hasSize(2);
        }
    }

    private static String privilege(Capture capture, String collection, String action) {
        return "{resource: {db: '" + capture.name + "', collection: '" + collection + "'}, actions: ['" + action
                + "']}";
    }

    private static void change(Capture capture, String... settings) {
        capture.whileStopped(() -> {}, settings);
    }

    private static void awaitUsers(Capture capture, Consumer<Collection<JsonNode>> assertions) {
        capture.connector.awaitAsserted(
                "the users",
                () -> assertions.accept(capture.topic("users").replay().values()));
    }
}
