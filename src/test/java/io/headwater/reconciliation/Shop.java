package io.headwater.reconciliation;

import static com.mongodb.client.model.Filters.in;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;

/**
 * A MongoDB database, with connectors that can read their topics. Its documents have ids such as {@code id-7}, which
 * show in a key under any converter.
 */
public final class Shop implements AutoCloseable {
    private static final Pattern ID = Pattern.compile("id-(\\d+)");

    public final String name = Stack.name("shop");

    private final MongoDeployment mongo;
    private final Broker broker;
    private final MongoDatabase database;
    private final Map<String, TopicReader> readers = new HashMap<>();
    private final List<Connector> connectors = new ArrayList<>();

    public Shop() {
        this(MongoDeployment.shared(), Stack.broker());
    }

    Shop(MongoDeployment mongo, Broker broker) {
        this.mongo = mongo;
        this.broker = broker;
        this.database = mongo.client().getDatabase(name);
    }

    /** Further settings are given as {@code name=value}. */
    Map<String, String> config(String... settings) {
        Map<String, String> config = new HashMap<>(Map.of(
                "connector.class",
                "io.headwater.mongodb.MongoDbSourceConnector",
                "mongodb.uri",
                mongo.uri(),
                "mongodb.include",
                name + ".*",
                "topic.prefix",
                name,
                "kafka.bootstrap.servers",
                broker.bootstrapServers(),
                "topic.creation.default.partitions",
                "1",
                "topic.creation.default.replication.factor",
                "1",
                "heartbeat.interval",
                "1s"));
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(parts -> config.put(parts[0], parts[1]));
        return config;
    }

    static String[] join(List<String> some, String... more) {
        return Stream.concat(some.stream(), Stream.of(more)).toArray(String[]::new);
    }

    public Connector start(Worker worker, String... settings) {
        return startAs(name, worker, settings);
    }

    Connector startAs(String connector, Worker worker, String... settings) {
        connectors.add(worker.create(connector, config(settings)));
        return connectors.get(connectors.size() - 1);
    }

    public MongoCollection<Document> table(String table) {
        return database.getCollection(table);
    }

    public void insert(String table, int... ids) {
        table(table)
                .insertMany(IntStream.of(ids)
                        .mapToObj(id -> new Document("_id", "id-" + id).append("version", 0))
                        .toList());
    }

    void delete(String table, int... ids) {
        table(table)
                .deleteMany(
                        in("_id", IntStream.of(ids).mapToObj(id -> "id-" + id).toList()));
    }

    /** Deletes rows that no feed will report to the connector, which then takes a new snapshot. */
    void deleteUnseen(Connector connector, String table, int... ids) {
        connector.stop();
        delete(table, ids);
        connector.resetOffsets();
        connector.resume();
    }

    public String topic(String table) {
        return name + "." + name + "." + table;
    }

    public List<Message> messages(String topic) {
        return readers.computeIfAbsent(topic, broker::read).messages();
    }

    /** The ids that a replay leaves: a delete counts only with a row's key bytes and on its partition. */
    List<Integer> liveIds(String topic) {
        Map<String, Message> latest = new HashMap<>();
        messages(topic).forEach(message -> latest.put(message.partition() + message.key(), message));
        return latest.values().stream()
                // JsonConverter writes the delete that ExtractNewRecordState has emptied as the text "null".
                .filter(message -> !message.isTombstone() && !message.value().equals("null"))
                .flatMap(message -> ID.matcher(message.key()).results().limit(1))
                .map(id -> Integer.valueOf(id.group(1)))
                .sorted()
                .toList();
    }

    public void awaitLive(Connector connector, String topic, int... ids) {
        List<Integer> expected = IntStream.of(ids).boxed().toList();
        connector.awaitAsserted(topic, () -> assertThat(liveIds(topic)).isEqualTo(expected));
    }

    /** Waits until the worker has stored that no snapshot and no reconciliation is left to do. */
    public static void awaitIdle(Connector connector) {
        connector.await("no work to be left", () -> {
            JsonNode offsets = connector.offsets();
            return offsets.findValue("position") != null
                    && Stream.of("waiting", "copying", "reconciling").allMatch(work -> offsets.findValue(work) == null);
        });
    }

    public List<JsonNode> status(String kind) {
        return messages(name + ".status").stream()
                .map(Message::json)
                .filter(status -> status.path("kind").asText().equals(kind))
                .toList();
    }

    void assertNothingDeleted(String topic) {
        assertThat(messages(topic))
                .isNotEmpty()
                .noneMatch(message -> message.isTombstone() || message.op().equals("d"));
    }

    /** Restarts a connector with some settings changed. Unlike after a plain restart, no old failure shows any more. */
    static void revive(Connector connector, Map<String, String> settings) {
        connector.stop();
        if (!settings.isEmpty()) {
            connector.patch(settings);
        }
        connector.resume();
    }

    @Override
    public void close() {
        readers.values().forEach(TopicReader::close);
        connectors.forEach(Connector::close);
        database.drop();
    }
}
