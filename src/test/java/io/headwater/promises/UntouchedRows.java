package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Message;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** New rows that are in the table and in its topic, and that no writer touches: a test follows what becomes of them. */
final class UntouchedRows {
    final List<String> names;
    private final Pipeline pipeline;
    private final Map<String, String> nameByKey = new HashMap<>();

    UntouchedRows(Pipeline pipeline, int count) {
        this(pipeline, count, Map.of());
    }

    /** @param fields what every row has */
    UntouchedRows(Pipeline pipeline, int count, Map<String, Object> fields) {
        this.pipeline = pipeline;
        this.names = Rows.newNames("untouched", count);
        List<Map<String, Object>> rows = Rows.named(names);
        rows.forEach(row -> row.putAll(fields));
        pipeline.table.insert(rows);
        Set<String> own = new HashSet<>(names);
        pipeline.connector.await("new rows", () -> {
            pipeline.topic.replay().forEach((key, row) -> {
                if (own.contains(name(row))) {
                    nameByKey.put(key, name(row));
                }
            });
            return nameByKey.size() == own.size();
        });
    }

    /** The records that hold these rows. */
    List<Message> records() {
        return pipeline.topic.messages().stream()
                .filter(message -> nameByKey.containsKey(message.key()) && isOwnRow(message))
                .toList();
    }

    /** How many of these records hold one of the rows, under any key. */
    long sentIn(List<Message> messages) {
        Set<String> own = new HashSet<>(names);
        return messages.stream()
                .filter(message -> own.contains(name(message.after())))
                .count();
    }

    /** How many of the rows these records end with a tombstone for. */
    long deletedIn(List<Message> messages) {
        Map<String, Message> last = new HashMap<>();
        messages.forEach(message -> last.put(message.key(), message));
        return nameByKey.keySet().stream()
                .map(last::get)
                .filter(Message::isTombstone)
                .count();
    }

    long countInReplay() {
        return pipeline.topic.replay().entrySet().stream()
                .filter(row -> name(row.getValue()).equals(nameByKey.get(row.getKey())))
                .count();
    }

    /**
     * Each row must be followed, on its partition, by a delete and a tombstone. Only Neo4j can give its key to another
     * row first, which replaces it just as well.
     */
    void awaitDeletesAndTombstones(boolean exactlyOnce) {
        String deleted = exactlyOnce ? "d-" : "d[d-]*-";
        pipeline.connector.awaitAsserted(
                "a delete and a tombstone for each row",
                () -> assertThat(opsAfterEachRow())
                        .hasSameSizeAs(names)
                        .allSatisfy((name, ops) -> assertThat(ops).matches(deleted + "|(" + deleted + ")?[rcu].*")));
    }

    void assertNeverDeleted() {
        Set<String> sent = new HashSet<>();
        for (Message message : pipeline.topic.messages()) {
            if (sent.contains(message.key())) {
                assertThat(isOwnRow(message))
                        .as("%s is of a row that is still there", message)
                        .isTrue();
            } else if (nameByKey.containsKey(message.key()) && isOwnRow(message)) {
                sent.add(message.key());
            }
        }
        assertThat(sent).hasSameSizeAs(names);
    }

    /** By name, the operations that follow a row's last record on its key and partition. A tombstone is a dash. */
    private Map<String, String> opsAfterEachRow() {
        Map<String, String> ops = new HashMap<>();
        Map<String, Integer> partitions = new HashMap<>();
        for (Message message : pipeline.topic.messages()) {
            String name = nameByKey.get(message.key());
            if (name != null && isOwnRow(message)) {
                ops.put(name, "");
                partitions.put(name, message.partition());
            } else if (name != null && Integer.valueOf(message.partition()).equals(partitions.get(name))) {
                ops.merge(name, message.isTombstone() ? "-" : message.op(), String::concat);
            }
        }
        return ops;
    }

    private boolean isOwnRow(Message message) {
        return name(message.after()).equals(nameByKey.get(message.key()));
    }

    private static String name(JsonNode row) {
        return row.path("name").asText();
    }
}
