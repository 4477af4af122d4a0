package io.headwater.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Counts what is wrong with a topic's records, as they arrive. */
final class Tally {
    private final Set<Step> seen = new HashSet<>();
    private final Set<String> snapshotted = new HashSet<>();
    private final Map<String, Long> latest = new HashMap<>();
    /** A tombstone has only its key, and Neo4j's keys don't tell a row's name. */
    private final Map<String, String> lastDeleted = new HashMap<>();

    private final List<String> examples = new ArrayList<>();
    private long newest = -1;
    private long repeated;
    private long reordered;

    void add(Message message) {
        Step step = step(message);
        // A row that is written during the snapshot may be snapshotted as well, but only once.
        boolean isNew = message.op().equals("r") ? snapshotted.add(step.row()) : seen.add(step);
        if (!isNew) {
            repeated++;
            note("repeated", message);
        } else if (step.version() < latest.getOrDefault(step.row(), 0L)) {
            reordered++;
            note("out of order", message);
        }
        latest.merge(step.row(), step.version(), Math::max);
        if (step.version() < Step.DELETE && !message.op().equals("r")) {
            newest = Math.max(newest, step.version());
        }
    }

    boolean isEmpty() {
        return latest.isEmpty();
    }

    /** The highest version that the feed has brought. */
    long newest() {
        return newest;
    }

    /** The committed changes that never came, and the rows from before the connector that never did. */
    List<Step> lost(Set<Step> ledger, List<String> loaded) {
        return Stream.concat(
                        ledger.stream().filter(step -> !seen.contains(step)),
                        loaded.stream().filter(row -> !latest.containsKey(row)).map(row -> new Step(row, 0)))
                .toList();
    }

    long repeated() {
        return repeated;
    }

    /** Records that came for the first time after a later one of their key. */
    long reordered() {
        return reordered;
    }

    List<String> examples() {
        return examples;
    }

    private void note(String what, Message message) {
        if (examples.size() < 5) {
            examples.add(what + ": " + message);
        }
    }

    private Step step(Message message) {
        if (message.isTombstone()) {
            return new Step(lastDeleted.getOrDefault(message.key(), message.key()), Step.TOMBSTONE);
        }
        if (message.op().equals("d")) {
            JsonNode before = message.before();
            String row = (before.hasNonNull("name") ? before.get("name") : before.path("_id")).asText();
            lastDeleted.put(message.key(), row);
            return new Step(row, Step.DELETE);
        }
        return new Step(
                message.after().path("name").asText(),
                message.after().path("version").asLong());
    }
}
