package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;

/** A database of a test's own, and a connector that captures it as {@code json} through a real worker. */
final class Capture implements AutoCloseable {
    final String name = Stack.name("db");
    final MongoDeployment mongo;
    final MongoDatabase database;
    Connector connector;
    private final Map<String, TopicReader> readers = new HashMap<>();

    Capture() {
        this(MongoDeployment.shared());
    }

    Capture(MongoDeployment mongo) {
        this.mongo = mongo;
        this.database = mongo.client().getDatabase(name);
    }

    static BsonDocument bson(String json) {
        return BsonDocument.parse(json);
    }

    static JsonNode json(String relaxed) {
        return Json.parse(bson(relaxed).toJson());
    }

    /** Settings come as names and values in turn. */
    static Map<String, String> settings(String... pairs) {
        Map<String, String> settings = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            settings.put(pairs[i], pairs[i + 1]);
        }
        return settings;
    }

    Map<String, String> config(String... pairs) {
        Map<String, String> config = settings(
                "name",
                name,
                "connector.class",
                MongoDbSourceConnector.class.getName(),
                "mongodb.uri",
                mongo.uri(),
                "mongodb.include",
                name + ".*",
                "topic.prefix",
                name,
                "record.format",
                "json",
                "value.converter",
                "org.apache.kafka.connect.converters.ByteArrayConverter",
                "topic.creation.default.partitions",
                "1",
                "topic.creation.default.replication.factor",
                "1",
                "heartbeat.interval",
                "200ms");
        config.putAll(settings(pairs));
        return config;
    }

    void start(String... pairs) {
        start(Stack.exactlyOnce(), pairs);
    }

    /** With access to its own topics. */
    void startReconciling(String... pairs) {
        start(Stream.concat(Stream.of("kafka.bootstrap.servers", Stack.broker().bootstrapServers()), Stream.of(pairs))
                .toArray(String[]::new));
    }

    /** Returns once the connector has a position. */
    void start(Worker worker, String... pairs) {
        connector = worker.create(name, config(pairs));
        connector.await("a position", () -> !positions().isEmpty());
    }

    /** Stops the connector, does something, and resumes it with these settings changed. */
    void whileStopped(Runnable action, String... pairs) {
        connector.stop();
        action.run();
        if (pairs.length > 0) {
            connector.patch(settings(pairs));
        }
        connector.resume();
    }

    MongoCollection<BsonDocument> collection(String collection) {
        return database.getCollection(collection, BsonDocument.class);
    }

    MongoCollection<BsonDocument> withImages(String collection) {
        database.runCommand(bson("{create: '" + collection + "', changeStreamPreAndPostImages: {enabled: true}}"));
        return collection(collection);
    }

    MongoCollection<BsonDocument> fill(String collection, int rows) {
        collection(collection)
                .insertMany(IntStream.range(0, rows)
                        .mapToObj(id -> bson("{_id: " + id + ", version: 0}"))
                        .toList());
        return collection(collection);
    }

    BsonDocument admin(String command) {
        return mongo.client().getDatabase("admin").runCommand(bson(command), BsonDocument.class);
    }

    TopicReader topic(String collection) {
        return readers.computeIfAbsent(name + "." + name + "." + collection, Stack.broker()::read);
    }

    List<String> ops(String collection) {
        return topic(collection).messages().stream()
                .map(message -> message.isTombstone() ? "tombstone" : message.op())
                .toList();
    }

    long count(String collection, String op) {
        return ops(collection).stream().filter(op::equals).count();
    }

    List<JsonNode> status(String kind) {
        return readers.computeIfAbsent(name + ".status", Stack.broker()::read).messages().stream()
                .map(Message::json)
                .filter(status -> status.path("kind").asText().equals(kind))
                .toList();
    }

    /** Waits until every stream has stored that it is past all writes so far, and has nothing left to snapshot or reconcile. */
    void catchUp() {
        awaitOffsets(offset -> !offset.has("waiting") && !offset.has("copying") && !offset.has("reconciling"));
    }

    /** The same, but a snapshot may go on. */
    void awaitStream() {
        awaitOffsets(offset -> true);
    }

    private void awaitOffsets(Predicate<JsonNode> condition) {
        BsonTimestamp now = mongo.client()
                .getDatabase("headwater_clock")
                .runCommand(bson("{insert: 'ticks', documents: [{}]}"), BsonDocument.class)
                .getTimestamp("operationTime");
        connector.await("the connector to catch up", () -> {
            List<JsonNode> positions = positions();
            long generation = positions.stream()
                    .mapToLong(entry -> entry.at("/offset/generation").asLong())
                    .max()
                    .orElse(0);
            List<JsonNode> current = positions.stream()
                    .filter(entry -> entry.at("/offset/generation").asLong() == generation)
                    .toList();
            return !current.isEmpty()
                    && current.size()
                            == MongoSplitId.parse(current.get(0)
                                            .at("/partition/split")
                                            .asText())
                                    .count()
                    && current.stream()
                            .map(entry -> entry.path("offset"))
                            .allMatch(offset -> condition.test(offset)
                                    && MongoPosition.parse(offset.path("position")
                                                            .asText())
                                                    .time()
                                                    .compareTo(now)
                                            >= 0);
        });
    }

    private List<JsonNode> positions() {
        return connector
                .offsets()
                .valueStream()
                .filter(entry -> entry.at("/offset/position").isTextual())
                .toList();
    }

    void assertTopicsEqual(String... collections) {
        catchUp();
        for (String collection : collections) {
            Set<JsonNode> documents = collection(collection)
                    .find()
                    .map(document -> Json.parse(document.toJson()))
                    .into(new HashSet<>());
            connector.awaitAsserted(collection, () -> {
                Collection<JsonNode> replayed = topic(collection).replay().values();
                assertThat(new HashSet<>(replayed)).isEqualTo(documents);
                assertThat(replayed).hasSameSizeAs(documents);
            });
        }
    }

    /** The rows of a whole snapshot, whose task crashes after each of these numbers of rows. */
    static List<SourceRecord> snapshotThroughCrashes(Map<String, String> config, List<Integer> rowsPerRun) {
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        List<SourceRecord> rows = new ArrayList<>();
        for (int count : rowsPerRun) {
            try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
                rows.addAll(task.rows(count));
            }
        }
        try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
            task.until(record -> !record.sourceOffset().containsKey("copying")).stream()
                    .filter(LocalTask::isRow)
                    .forEach(rows::add);
        }
        return rows;
    }

    @Override
    public void close() {
        readers.values().forEach(TopicReader::close);
        if (connector != null) {
            connector.close();
        }
        database.drop();
    }
}
