package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Moving over from the two other MongoDB connectors, which really run here, by pasting their stored offsets. */
@Tag("slow")
class HandOverIT {
    private static Worker worker;

    private final Capture capture = new Capture();

    @BeforeAll
    static void start() {
        worker = Peer.startWorker();
    }

    @AfterAll
    static void stop() {
        worker.close();
    }

    @AfterEach
    void close() {
        capture.close();
    }

    @Test
    void fromMongoDbsOwnConnector() {
        takeOver(
                "connector.class",
                "com.mongodb.kafka.connect.MongoSourceConnector",
                "connection.uri",
                capture.mongo.uri(),
                "database",
                capture.name);
    }

    @Test
    void fromDebezium() {
        takeOver(
                "connector.class",
                "io.debezium.connector.mongodb.MongoDbConnector",
                "mongodb.connection.string",
                capture.mongo.uri(),
                "database.include.list",
                capture.name,
                "snapshot.mode",
                "no_data");
    }

    private void takeOver(String... settings) {
        Map<String, String> config = Capture.settings(settings);
        config.putAll(Map.of(
                "topic.prefix",
                "peer",
                "topic.creation.default.partitions",
                "1",
                "topic.creation.default.replication.factor",
                "1"));
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        AtomicInteger written = new AtomicInteger();
        Runnable write = () -> rows.insertOne(bson("{_id: 'row-" + written.incrementAndGet() + "'}"));
        write.run();
        try (Connector peer = worker.create("peer-" + capture.name, config);
                TopicReader theirs = Stack.broker().read("peer." + capture.name + ".rows")) {
            peer.await("the peer's records", () -> {
                write.run();
                return theirs.messages().size() >= 10;
            });
            peer.stop();
            IntStream.range(0, 10).forEach(i -> write.run());
            capture.start(worker, "start.from", "position", "start.position", "{\"offsets\": " + peer.offsets() + "}");
            capture.catchUp();

            List<Integer> both = Stream.concat(theirs.messages().stream(), capture.topic("rows").messages().stream())
                    .map(message -> Pattern.compile("row-(\\d+)")
                            .matcher(message.value())
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1))
                    .map(Integer::valueOf)
                    .toList();
            assertThat(both)
                    .isEqualTo(IntStream.rangeClosed(both.get(0), written.get())
                            .boxed()
                            .toList());
            assertThat(capture.ops("rows")).containsOnly("c");
        }
    }
}
