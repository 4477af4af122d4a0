package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCollection;
import io.headwater.audit.AuditProcess;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What Headwater promises holds in the layouts of other connectors too. */
class LayoutPromisesIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.close();
    }

    @ParameterizedTest
    @EnumSource
    void fieldRulesHoldInEveryPartOfARecord(Peer peer) {
        MongoCollection<BsonDocument> rows = capture.withImages("rows");
        String row = "{card: 'secret', who: {mail: 'secret', age: 3, visits: {$numberLong: '4'}}, keys: ['secret']}";
        rows.insertOne(bson(row).append("_id", bson("{n: 1}")));
        // An entry for one table is not left to the server.
        start(
                peer,
                "mongodb.layout.before",
                "true",
                "fields.exclude",
                "*.rows:card, keys",
                "fields.mask",
                "who.mail:constant(hidden)");
        rows.updateOne(bson("{}"), bson("{$set: {card: 'secret2', 'who.mail': 'secret2'}, $push: {keys: 'secret2'}}"));
        rows.updateOne(bson("{}"), bson("{$set: {who: {mail: 'secret3'}}, $unset: {card: 1}}"));
        rows.replaceOne(bson("{}"), bson(row));
        rows.deleteOne(bson("{}"));
        capture.catchUp();

        assertThat(values().map(value -> value.replaceAll("[\\\\ ]", "")))
                .hasSize(5)
                .allSatisfy(value -> assertThat(value)
                        .contains("\"mail\":\"hidden\",\"age\":3,\"visits\":{\"$numberLong\":\"4\"}")
                        .doesNotContain("secret", "card", "keys"))
                .anySatisfy(value -> assertThat(value).contains("{\"who.mail\":\"hidden\"}"));
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void aPipelineThatHidesFieldsLeavesNoChangedPaths(Peer peer) {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 1);
        start(peer, "mongodb.pipeline", "[{$unset: 'fullDocument.card'}]");
        rows.updateOne(bson("{}"), bson("{$set: {card: 'secret', version: 1}}"));
        capture.catchUp();

        assertThat(values()).hasSize(2).noneMatch(value -> value.contains("secret"));
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void reconciliationDeletesUnderTheKeysThatWereSentAndTheAuditAgrees(Peer peer) {
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        Stream.of(
                        "1",
                        "2.0",
                        "{$numberDecimal: '3.50'}",
                        "{a: {$numberLong: '4'}}",
                        "'" + "long".repeat(600) + "'",
                        "'kept'")
                .forEach(id -> rows.insertOne(bson("{_id: " + id + ", version: 0}")));
        Map<String, String> config = start(peer);
        rows.deleteOne(bson("{_id: 1}"));
        capture.catchUp();
        capture.connector.stop();
        rows.deleteMany(bson("{_id: {$ne: 'kept'}}"));
        rows.updateOne(bson("{}"), bson("{$set: {version: 1}}"));
        assertThat(AuditProcess.run(Stack.broker(), config, "--wait", "1ms").report())
                .hasSize(4 + 1 + 1);

        // The feed's deletes are skipped, so that only a repair can send them.
        capture.connector.resetOffsets();
        capture.connector.resume();
        capture.connector.await("the repairs", () -> values().count() >= 6 + 1 + 1 + 4);
        capture.catchUp();

        AuditProcess audit = AuditProcess.run(Stack.broker(), config, "--wait", "1ms");
        assertThat(audit.status()).as(audit.toString()).isZero();
        assertThat(values()).hasSize(6 + 1 + 1 + 4);
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void aCrashAfterEveryRecordLosesAndRepeatsNothing(Peer peer) {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 3);
        Map<String, String> config = peer.layout(capture, capture.name, "snapshot.chunk.rows", "2");
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        List<String> sent = new ArrayList<>();
        while (!sent.contains("9") && sent.size() < 8) {
            try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
                SourceRecord record = task.rows(1).get(0);
                String key = record.key() instanceof Struct struct ? struct.getString("id") : (String) record.key();
                sent.add(key.replaceAll("\\D", "") + (record.value() == null ? " tombstone" : ""));
            }
            if (sent.size() == 3) {
                rows.deleteOne(bson("{_id: 1}"));
                rows.insertOne(bson("{_id: 9}"));
            }
        }
        assertThat(String.join(", ", sent))
                .isEqualTo(peer == Peer.DEBEZIUM ? "0, 1, 2, 1, 1 tombstone, 9" : "0, 1, 2, 1, 9");
    }

    @Tag("slow")
    @Test
    void aDropAfterAHandOverStopsAConnectorThatCannotReadItsTopics() {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 1);
        String position;
        try (MongoChangeStreamCursor<?> stream = rows.watch().cursor()) {
            stream.tryNext();
            position = stream.getResumeToken().toJson();
        }
        capture.connector = Stack.exactlyOnce()
                .create(
                        capture.name,
                        Peer.DEBEZIUM.layout(
                                capture, capture.name, "start.from", "position", "start.position", position));
        capture.catchUp();
        rows.drop();

        assertThat(capture.connector.awaitFailure()).contains("would keep rows", "kafka.bootstrap.servers");
    }

    private Map<String, String> start(Peer peer, String... pairs) {
        Map<String, String> config = peer.layout(capture, capture.name, pairs);
        config.put("kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        capture.connector = Stack.exactlyOnce().create(capture.name, config);
        capture.catchUp();
        return config;
    }

    private Stream<String> values() {
        return capture.topic("rows").messages().stream()
                .filter(message -> !message.isTombstone())
                .map(Message::value);
    }
}
