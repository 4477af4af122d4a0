package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Ports;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code validate} finds by connecting, and the least privileges that docs/mongodb.md gives. */
class MongoValidatorIT {
    private static Map<String, List<String>> validate(Capture capture, String... settings) {
        return Stack.exactlyOnce().validate(capture.config(settings));
    }

    private static void assertRefused(Map<String, List<String>> errors, String setting, String... phrases) {
        assertThat(errors).containsOnlyKeys(setting);
        assertThat(errors.get(setting).toString()).contains(phrases).doesNotContain("hunter2");
    }

    @Test
    void eachFaultIsReportedOnItsOwnSetting() {
        try (Capture capture = new Capture()) {
            capture.fill("rows", 1);
            assertThat(validate(capture)).isEmpty();
            assertRefused(
                    validate(capture, "mongodb.uri", "mongodb://me:hunter2@127.0.0.1:" + Ports.free()),
                    "mongodb.uri",
                    "cannot be reached");
            assertRefused(
                    validate(capture, "mongodb.pipeline", "[{$match: {'fullDocument.a': {$nope: 1}}}]"),
                    "mongodb.pipeline",
                    "$nope");
            assertRefused(validate(capture, "start.from", "time"), "start.time", "needs start.time");
            assertRefused(validate(capture, "key.fields", "version"), "key.fields", "changeStreamPreAndPostImages");
            assertThat(validate(capture, "key.fields", "version", "operations", "create, update"))
                    .isEmpty();
        }
    }

    @Test
    @Tag("slow")
    void aWorkersFirstProbeIsRepeatedIfItRunsIntoATimeout() {
        try (Capture capture = new Capture();
                Worker cold = Worker.on(Stack.broker()).start()) {
            // The delay stands for loading the driver on a busy machine.
            String uri = capture.mongo.uri() + "&retryReads=false&socketTimeoutMS=8000&appName=" + capture.name;
            try {
                capture.admin("{configureFailPoint: 'failCommand', mode: {times: 1}, data: {appName: '" + capture.name
                        + "', failCommands: ['aggregate'], blockConnection: true, blockTimeMS: 10000}}");
                assertThat(cold.validate(capture.config("mongodb.uri", uri))).isEmpty();
            } finally {
                capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}");
            }
        }
    }

    @Test
    @Tag("slow")
    void aStandaloneServerIsRefused() {
        try (MongoDeployment standalone = MongoDeployment.own().standalone();
                Capture capture = new Capture(standalone)) {
            assertRefused(validate(capture), "mongodb.uri", "standalone", "--replSet");
        }
    }

    @Test
    @Tag("slow")
    void withAuthenticationAndTlsTheGrantsThatItNamesAreEnough() {
        try (MongoDeployment secured = MongoDeployment.own().secured().replicaSet(1);
                Capture capture = new Capture(secured)) {
            MongoCollection<BsonDocument> rows = capture.fill("rows", 3);
            String host = "127.0.0.1:" + secured.port() + "/?replicaSet=rs&tls=true";
            String uri = "mongodb://reader:hunter2@" + host;
            capture.admin("{createRole: 'finder', roles: [], privileges: [{resource: {db: '" + capture.name
                    + "', collection: ''}, actions: ['find']}]}");
            capture.admin("{createUser: 'reader', pwd: 'hunter2', roles: ['finder']}");

            assertRefused(
                    validate(capture, "mongodb.uri", "mongodb://" + host), "mongodb.uri", "requires authentication");
            assertRefused(
                    validate(capture, "mongodb.uri", "mongodb://reader:hunter2x@" + host),
                    "mongodb.uri",
                    "refused the credentials");
            grantAsTold(capture, validate(capture, "mongodb.uri", uri), "lacks changeStream on");

            capture.start("mongodb.uri", uri, "snapshot.chunk.rows", "1");
            capture.catchUp();
            rows.updateOne(bson("{_id: 1}"), bson("{$set: {a: 1}}"));
            capture.assertTopicsEqual("rows");

            // This user may not look for a position's change in the whole deployment, which must not stop the task.
            capture.whileStopped(() -> rows.insertOne(bson("{_id: 3}")), "heartbeat.interval", "1h");
            capture.connector.await("the insert", () -> capture.count("rows", "c") == 1);
            capture.whileStopped(
                    () -> rows.deleteOne(bson("{_id: 3}")),
                    "mongodb.include",
                    capture.name + ".rows",
                    "heartbeat.interval",
                    "200ms");
            capture.assertTopicsEqual("rows");
            assertThat(Stack.exactlyOnce().log().contains("may not watch the whole deployment"))
                    .isTrue();

            grantAsTold(
                    capture,
                    validate(capture, "mongodb.uri", uri, "mongodb.include", ""),
                    "lacks find and changeStream on");
            capture.whileStopped(() -> {}, "mongodb.include", "", "snapshot.again", "rows:1");
            capture.catchUp();
            assertThat(capture.count("rows", "r")).isEqualTo(6);
            assertThat(Stack.exactlyOnce().log().contains("reader:hunter2")).isFalse();
        }
    }

    private static void grantAsTold(Capture capture, Map<String, List<String>> errors, String phrase) {
        assertRefused(errors, "mongodb.uri", phrase, "grantRolesToUser(\"reader\"");
        BsonDocument role = bson(errors.get("mongodb.uri").get(0).replaceAll(".*createRole\\((.*?)\\);.*", "$1"));
        BsonDocument create = new BsonDocument("createRole", role.remove("role"));
        create.putAll(role);
        capture.admin(create.toJson());
        capture.admin("{grantRolesToUser: 'reader', roles: ['"
                + create.getString("createRole").getValue() + "']}");
    }
}
