package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A topic's records, checked against the ledger of {@link Writers#countable} writers. */
final class History {
    private final List<Message> messages;
    private final Writers writers;
    private final boolean reportsEveryWrite;

    History(List<Message> messages, Writers writers, Table table) {
        this.messages = messages;
        this.writers = writers;
        this.reportsEveryWrite = !table.limits().contains(Table.Limit.LATEST_VERSION_ONLY);
    }

    /** Where the feed reports only latest versions, a replay that equals the table is all the proof there is. */
    void assertNothingLost() {
        if (reportsEveryWrite) {
            Set<Long> lost = new HashSet<>(writers.versions());
            changes().forEach(change -> lost.remove(version(change)));
            assertThat(lost).as("versions that were lost").isEmpty();
            assertThat(count("d")).as("deletes").isGreaterThanOrEqualTo(writers.deletes());
        }
    }

    void assertNothingRepeatedOrReordered() {
        List<String> faults = new ArrayList<>();
        Set<String> snapshotted = new HashSet<>();
        Map<String, Long> lastChange = new HashMap<>();
        Map<String, String> lastOp = new HashMap<>();
        for (Message message : messages) {
            String earlierOp = lastOp.put(message.key(), message.op());
            long earlier = lastChange.getOrDefault(message.key(), -1L);
            if (message.isTombstone() != "d".equals(earlierOp)) {
                faults.add("a delete and its tombstone are not a pair: " + message);
            } else if (message.op().equals("r")) {
                // A row that is written during the snapshot may be snapshotted as well, but never in an older state.
                boolean again = !snapshotted.add(message.key()) && !writers.touched(name(message));
                if (again || version(message) < earlier) {
                    faults.add("snapshotted twice, or after a newer change: " + message);
                }
            } else if (message.after().isObject()) {
                lastChange.put(message.key(), version(message));
                if (version(message) <= earlier) {
                    faults.add("repeated or out of order: " + message);
                }
            }
        }
        assertThat(faults.stream().limit(10)).isEmpty();
        assertThat(count("d")).as("deletes").isLessThanOrEqualTo(writers.deletes());
        assertThat(count("")).as("tombstones").isEqualTo(count("d"));
    }

    /** How many rows that no one wrote to arrived more than once. */
    long snapshottedAgain() {
        List<String> untouched = messages.stream()
                .filter(message -> version(message) == 0)
                .map(History::name)
                .filter(name -> !writers.touched(name))
                .toList();
        return untouched.size() - untouched.stream().distinct().count();
    }

    private List<Message> changes() {
        return messages.stream()
                .filter(message -> Set.of("c", "u").contains(message.op()))
                .toList();
    }

    private long count(String op) {
        return messages.stream().filter(message -> message.op().equals(op)).count();
    }

    private static long version(Message message) {
        return message.after().path("version").asLong(-1);
    }

    private static String name(Message message) {
        return message.after().path("name").asText();
    }
}
