package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.Peer.DEBEZIUM;
import static io.headwater.mongodb.Peer.OFFICIAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Headwater takes over the real connectors' own topics, and their real readers go on as before. */
@Tag("slow")
class PeerTopicsIT extends BesidePeers {
    private static final String TRANSFORMS = "io.debezium.connector.mongodb.transforms.";
    private static final List<String> IDS = List.of(
            "%d",
            "'text-%d'",
            "{$oid: '65f0a1b2c3d4e5f60000000%d'}",
            "{$numberLong: '10%d'}",
            "20%d.0",
            "{b: %d, a: 'x'}",
            "{$date: 100%d}");

    private final MongoCollection<BsonDocument> rows = capture.collection("rows");
    private final String topic = capture.name + "." + capture.name + ".rows";

    @ParameterizedTest
    @EnumSource
    void mongoDbsSinkKeepsItsReplicaEqualAlsoThroughADrop(Peer peer) {
        MongoDatabase replicas = capture.mongo.client().getDatabase(Stack.name("replica"));
        Map<String, String> sinkConfig = peer.converters();
        sinkConfig.putAll(Capture.settings(
                "connector.class",
                "com.mongodb.kafka.connect.MongoSinkConnector",
                "connection.uri",
                capture.mongo.uri(),
                "database",
                replicas.getName(),
                "collection",
                "rows",
                "topics",
                topic,
                "consumer.override.metadata.max.age.ms",
                "500",
                "change.data.capture.handler",
                "com.mongodb.kafka.connect.sink.cdc." + (peer == OFFICIAL ? "" : "debezium.")
                        + "mongodb.ChangeStreamHandler"));
        try (Connector sink = worker.create("sink-" + capture.name, sinkConfig)) {
            Runnable replicaIsEqual = () -> sink.awaitAsserted(
                    "an equal replica",
                    () -> assertThat(documents(replicas.getCollection("rows", BsonDocument.class)))
                            .containsExactlyInAnyOrderElementsOf(documents(rows)));
            handOver(peer, Map.of(), this::writeRows, topic);
            replicaIsEqual.run();

            // Some of these rows have only the other connector's records.
            rows.drop();
            replicaIsEqual.run();
        } finally {
            replicas.drop();
        }
    }

    @Test
    void extractNewDocumentStateGivesWhatItWouldUnderDebezium() {
        assertSameUnder(
                Capture.settings("transforms.only.type", TRANSFORMS + "ExtractNewDocumentState"),
                this::writeRows,
                topic);
    }

    @Test
    void mongoEventRouterGivesWhatItWouldUnderDebezium() {
        assertSameUnder(
                Capture.settings(
                        "transforms.only.type", TRANSFORMS + "outbox.MongoEventRouter",
                        "transforms.only.route.topic.replacement", capture.name + ".${routedByValue}"),
                round -> {
                    for (String payload : List.of("'{\"n\": 1}'", "{n: {$numberLong: '2'}}", "'end-" + round + "'")) {
                        BsonDocument event = bson(
                                "{aggregatetype: 'Order', aggregateid: 'o-" + round + "', payload: " + payload + "}");
                        rows.insertOne(event);
                        rows.deleteOne(event);
                    }
                },
                capture.name + ".Order");
    }

    /** A second Debezium runs throughout, into a topic of its own. */
    private void assertSameUnder(Map<String, String> transform, IntConsumer write, String written) {
        transform.put("transforms", "only");
        Map<String, String> twinConfig = fromNow(DEBEZIUM, transform);
        twinConfig.putAll(Capture.settings(
                "transforms", "only,apart",
                "transforms.apart.type", "org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.apart.regex", ".*",
                "transforms.apart.replacement", "$0.twin",
                "custom.metric.tags", "role=twin"));
        try (Connector twin = worker.create("twin-" + capture.name, twinConfig);
                TopicReader expected = Stack.broker().read(written + ".twin");
                TopicReader actual = Stack.broker().read(written)) {
            handOver(
                    DEBEZIUM,
                    transform,
                    round -> {
                        write.accept(round);
                        twin.await("the twin's records", () -> hasRound(expected, round));
                    },
                    written);
            assertThat(shown(actual)).hasSizeGreaterThan(8).isEqualTo(shown(expected));
        }
    }

    /** Round 1 goes through the peer, round 2 is written while nothing runs, and round 3 while Headwater does. */
    private void handOver(Peer from, Map<String, String> transform, IntConsumer write, String written) {
        Map<String, String> config = from.layout(capture, capture.name);
        config.putAll(transform);
        try (Connector peer = worker.create("peer-" + capture.name, fromNow(from, transform));
                TopicReader reader = Stack.broker().read(written)) {
            write.accept(1);
            peer.await("the peer's records", () -> hasRound(reader, 1));
            peer.stop();
            write.accept(2);
            config.putAll(Capture.settings(
                    "kafka.bootstrap.servers",
                    Stack.broker().bootstrapServers(),
                    "start.from",
                    "position",
                    "start.position",
                    "{\"offsets\": " + peer.offsets() + "}"));
            capture.connector = worker.create(capture.name, config);
            capture.connector.await("what was written meanwhile", () -> hasRound(reader, 2));
            write.accept(3);
            capture.connector.await("what was written since", () -> hasRound(reader, 3));
        }
    }

    private Map<String, String> fromNow(Peer peer, Map<String, String> transform) {
        long second = System.currentTimeMillis() / 1000;
        Map<String, String> config = new HashMap<>(transform);
        config.putAll(
                peer == OFFICIAL
                        ? peer.config(
                                capture,
                                capture.name,
                                "startup.mode",
                                "timestamp",
                                "startup.mode.timestamp.start.at.operation.time",
                                Long.toString(second))
                        : peer.config(
                                capture,
                                capture.name,
                                "snapshot.mode",
                                "no_data",
                                "capture.start.op.time",
                                Long.toString(second << 32)));
        return config;
    }

    /** An updated row is never written again, so that a lookup finds the same whenever it runs. */
    private void writeRows(int round) {
        List<String> ids =
                IDS.stream().map(id -> "{_id: " + id.formatted(round) + "}").toList();
        ids.forEach(
                id -> rows.insertOne(bson(id).append("v", bson("{n: {$numberLong: '1'}, at: {$date: 5}, text: 'é'}"))));
        rows.deleteOne(bson(ids.get(round)));
        rows.replaceOne(bson(ids.get(0)), bson("{replaced: true}"));
        rows.updateOne(bson(ids.get(round + 3)), bson("{$set: {'v.n': 2.5}, $unset: {'v.at': 1}}"));
        if (round > 1) {
            rows.deleteOne(bson("{_id: 'end-" + (round - 1) + "'}"));
        }
        rows.insertOne(bson("{_id: 'end-" + round + "'}"));
    }

    private static boolean hasRound(TopicReader topic, int round) {
        return topic.messages().stream()
                .map(Message::value)
                .anyMatch(value -> value != null && value.contains("end-" + round));
    }

    private static List<String> shown(TopicReader topic) {
        return topic.messages().stream()
                .map(message -> message.key() + " " + message.value() + " "
                        + message.headers().get("id"))
                .toList();
    }

    private static List<BsonDocument> documents(MongoCollection<BsonDocument> collection) {
        return collection.find().into(new ArrayList<>());
    }
}
