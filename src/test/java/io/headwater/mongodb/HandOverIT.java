package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import io.headwater.audit.AuditProcess;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Moving over from the two other MongoDB connectors, which really run here, by pasting their stored offsets. */
@Tag("slow")
class HandOverIT extends BesidePeers {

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

    @Test
    void mongoDbsTranslatedConfigGoesOnInItsTopic() {
        translateAndTakeOver(
                capture.name + "-sold",
                "connector.class",
                "com.mongodb.kafka.connect.MongoSourceConnector",
                "connection.uri",
                capture.mongo.uri(),
                "database",
                capture.name,
                "topic.namespace.map",
                "{\"" + capture.name + ".rows\": \"" + capture.name + "-sold\"}",
                "pipeline",
                "[{$unset: 'fullDocument.pin'}]",
                "publish.full.document.only",
                "true");
    }

    @Test
    void debeziumsTranslatedConfigGoesOnInItsTopic() {
        String password = "p@ss +w/rd%";
        capture.database.runCommand(
                bson("{createUser: 'cdc', pwd: '" + password + "', roles: [{role: 'root', db: 'admin'}]}"));
        translateAndTakeOver(
                capture.name + "." + capture.name + ".rows",
                "connector.class",
                "io.debezium.connector.mongodb.MongoDbConnector",
                "mongodb.connection.string",
                capture.mongo.uri(),
                "mongodb.user",
                "cdc",
                "mongodb.password",
                password,
                "mongodb.authsource",
                capture.name,
                "topic.prefix",
                capture.name,
                "collection.include.list",
                capture.name + ".Rows",
                "field.exclude.list",
                "*.ROWS.pin",
                "snapshot.mode",
                "no_data");
    }

    private void translateAndTakeOver(String topic, String... settings) {
        Map<String, String> config = Capture.settings(settings);
        config.putAll(Map.of(
                "name", "peer-" + capture.name,
                "topic.creation.default.partitions", "1",
                "topic.creation.default.replication.factor", "1"));
        AtomicInteger written = new AtomicInteger();
        Runnable write = () -> capture.collection("rows")
                .insertOne(bson("{_id: 'row-" + written.incrementAndGet() + "', pin: 'hidden'}"));
        write.run();
        try (Connector peer = worker.create(config.get("name"), config);
                TopicReader rows = Stack.broker().read(topic)) {
            peer.await("the peer's records", () -> {
                write.run();
                return rows.messages().size() >= 10;
            });
            peer.stop();
            IntStream.range(0, 10).forEach(i -> write.run());
            Path offsets = Scratch.write(
                    Scratch.folder("offsets").resolve("offsets.json"), "{\"offsets\": " + peer.offsets() + "}");

            AuditProcess command = AuditProcess.translate(
                    config,
                    "--offsets-file",
                    offsets.toString(),
                    "--bootstrap-server",
                    Stack.broker().bootstrapServers());

            assertThat(command.status()).as(command.progress()).isZero();
            JsonNode request = Json.parse(String.join("\n", command.report()));
            try (Connector ours = worker.create(
                    request.get("name").asText(),
                    Json.MAPPER.convertValue(request.get("config"), new TypeReference<>() {}))) {
                ours.await(
                        "the last row", () -> numbers(rows.messages().stream()).contains(written.get()));
                assertConsecutive(numbers(rows.messages().stream()), written.get());
                assertThat(rows.messages()).noneMatch(message -> message.value().contains("hidden"));
                assertThat(rows.messages().stream()
                                .map(message -> message.key().replaceAll("row-\\d+", ""))
                                .distinct())
                        .hasSize(1);
            }
        }
    }

    private static List<Integer> numbers(Stream<Message> messages) {
        return messages.map(message -> Pattern.compile("row-(\\d+)")
                        .matcher(message.value())
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1))
                .map(Integer::valueOf)
                .toList();
    }

    private static void assertConsecutive(List<Integer> numbers, int last) {
        assertThat(numbers)
                .isEqualTo(IntStream.rangeClosed(numbers.get(0), last).boxed().toList());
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

            assertConsecutive(
                    numbers(Stream.concat(theirs.messages().stream(), capture.topic("rows").messages().stream())),
                    written.get());
            assertThat(capture.ops("rows")).containsOnly("c");
        }
    }
}
