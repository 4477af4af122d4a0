package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A connector that follows one table, with readers of its two topics. */
final class Pipeline implements AutoCloseable {
    /** Keeps a snapshot going for long enough that a test can act in the middle of it. */
    static final Map<String, String> SLOW_SNAPSHOT =
            Map.of("snapshot.chunk.rows", "50", "snapshot.max.rows.per.second", "50", "snapshot.threads", "2");

    static final String KAFKA = "kafka.bootstrap.servers";

    final Connector connector;
    final TopicReader topic;
    final TopicReader status;
    final Worker worker;
    final Table table;

    /** A setting whose value is null is left out. */
    Pipeline(Worker worker, Table table, Map<String, String> settings) {
        String prefix = Stack.name("promise");
        Map<String, String> config = new HashMap<>(table.config());
        config.put("topic.prefix", prefix);
        config.put(KAFKA, Stack.broker().bootstrapServers());
        config.put("topic.creation.default.partitions", "1");
        config.put("topic.creation.default.replication.factor", "1");
        config.put("heartbeat.interval", "1s");
        config.putAll(settings);
        config.values().removeIf(Objects::isNull);
        this.worker = worker;
        this.table = table;
        connector = worker.create(prefix, config);
        topic = Stack.broker().read(table.topic(prefix));
        status = Stack.broker().read(prefix + ".status");
    }

    String topicName() {
        return table.topic(connector.name());
    }

    /** The table as settings name it. */
    String tableName() {
        return table.topic("").substring(1);
    }

    /** A failed task is gone after this, so that its state is not taken for its successor's. */
    void whileStopped(Runnable action) {
        connector.stop();
        action.run();
        connector.resume();
    }

    long statuses(String kind) {
        return status.messages().stream()
                .filter(message -> message.json().path("kind").asText().equals(kind))
                .count();
    }

    /** How many of the rows that were there before the connector have arrived, repeats included. */
    long snapshotted() {
        return topic.messages().stream()
                .filter(message -> message.after().path("version").asLong(-1) == 0)
                .count();
    }

    void awaitSnapshotted(int rows) {
        connector.await(rows + " snapshot rows", () -> snapshotted() >= rows);
    }

    /** Waits for a snapshot row, and for this many rows in all: writers could use up the untouched ones. */
    void awaitSnapshotReaching(int rows) {
        awaitSnapshotted(1);
        connector.await(rows + " rows", () -> topic.replay().size() >= rows);
    }

    /** Waits until the worker next stores offsets. */
    void awaitStored() {
        JsonNode stored = connector.offsets();
        connector.await("offsets", () -> !connector.offsets().equals(stored));
    }

    /** Lifts the limit of {@link #SLOW_SNAPSHOT}. */
    void hurry() {
        connector.patch(Map.of("snapshot.max.rows.per.second", "1000000"));
    }

    void awaitMore(int records) {
        int target = topic.messages().size() + records;
        connector.await(records + " more records", () -> topic.messages().size() >= target);
    }

    /** Once no one writes any more: waits until replaying the topic gives the table's content. */
    void awaitReplayEqualsTable() {
        awaitReplay(topic, Rows.of(table));
    }

    void awaitReplay(TopicReader reader, List<Rows.Content> expected) {
        connector.awaitAsserted(
                "replay to equal the table",
                () -> assertThat(Rows.differences(
                                expected, Rows.of(reader.replay().values())))
                        .isEmpty());
    }

    /** Waits until a write made now has arrived, and returns all that came before it. */
    List<Message> settled() {
        String name = Stack.name("marker");
        table.insert(List.of(Map.of("name", name, "version", -2L)));
        connector.await("a last write", () -> topic.messages().stream().anyMatch(message -> isRow(message, name)));
        awaitReplayEqualsTable();
        return topic.messages().stream()
                .filter(message -> !isRow(message, name))
                .toList();
    }

    @Override
    public void close() {
        topic.close();
        status.close();
        if (!worker.program().isAlive()) {
            worker.restart();
        }
        connector.close();
    }

    private static boolean isRow(Message message, String name) {
        return message.after().path("name").asText().equals(name);
    }
}
