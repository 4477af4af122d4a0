package io.headwater.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Holds a topic's records against the ledger as they arrive, and replays them. A round is the time between two checks. */
final class Tally {
    enum Flaw {
        LOST,
        REPEATED,
        /** It came for the first time after a later record of its key. */
        OUT_OF_ORDER,
        /** A delete that nothing called for, or a key that a replay should not have as it does. */
        WRONG
    }

    private static final int EXAMPLES = 5;

    private final Subject.Feed feed;
    private final Map<Flaw, Integer> counts = new EnumMap<>(Flaw.class);
    private final Map<Flaw, List<String>> examples = new EnumMap<>(Flaw.class);
    private final Set<Step> seen = new HashSet<>();
    /** By key, since Kafka orders nothing else: a restored row has another key in Neo4j, and so another partition. */
    private final Map<String, Long> latest = new HashMap<>();
    /** By key. A deleted row stays until its tombstone. */
    private final Map<String, Message> replay = new HashMap<>();
    /** By key. A tombstone or a repair has only that, and Neo4j's keys don't tell a row's name. */
    private final Map<String, String> names = new HashMap<>();

    private Round round;
    private long newest = -1;
    private long records;
    private long owed;

    private static final class Round {
        final Ledger ledger;
        final Set<Step> arrived = new HashSet<>();
        final Set<String> sent = new HashSet<>();
        final Set<String> snapshotted = new HashSet<>();
        /** The keys whose last record is a delete or its tombstone, with the row that each had. */
        final Map<String, String> deleted = new HashMap<>();

        final Set<String> deletedTwice = new HashSet<>();
        long gapEnd = -1;
        long sentByComparisons;

        /** Rows that were sent after an outright delete had taken them out of the latest-version feed. */
        long sentOnceDeleted;

        Round(Ledger ledger) {
            this.ledger = ledger;
        }
    }

    Tally(Subject.Feed feed, Ledger ledger) {
        this.feed = feed;
        this.round = new Round(ledger);
    }

    void add(Message message) {
        records++;
        if (message.isTombstone()) {
            addTombstone(message);
        } else if (message.op().equals("d")) {
            addDelete(message);
        } else {
            addRow(message);
        }
    }

    /** Beside a feed, a comparison that has to send a row would hide a change that was lost. */
    void addComparison(long rowsSent) {
        round.sentByComparisons += feed == Subject.Feed.NONE ? 0 : rowsSent;
    }

    /** The feed owes every change after this time. */
    void endGap(long time) {
        round.gapEnd = time;
    }

    /** The highest version that has come as a change. */
    long newest() {
        return newest;
    }

    boolean hasSnapshotRow() {
        return !round.snapshotted.isEmpty();
    }

    /** Whether all that is owed has come, and the replay is this table. */
    boolean isComplete(Collection<Row> table) {
        return lost(table).isEmpty() && wrong(table).isEmpty();
    }

    /** Counts what is still amiss, and begins the next round. */
    void endRound(Collection<Row> table, Ledger next) {
        lost(table).forEach(what -> note(Flaw.LOST, what));
        wrong(table).forEach(what -> note(Flaw.WRONG, what));
        // A comparison may read a version that is deleted before the feed is next read. No feed owed that one.
        if (round.sentByComparisons > round.sentOnceDeleted) {
            note(Flaw.LOST, "comparisons sent " + round.sentByComparisons + " rows that the feed had not");
        }
        owed += owedChanges().count();
        round = new Round(next);
    }

    private void note(Flaw flaw, Object what) {
        if (counts.merge(flaw, 1, Integer::sum) <= EXAMPLES) {
            examples.computeIfAbsent(flaw, first -> new ArrayList<>()).add(flaw + ": " + what);
        }
    }

    int count(Flaw flaw) {
        return counts.getOrDefault(flaw, 0);
    }

    List<String> examples(Flaw flaw) {
        return examples.getOrDefault(flaw, List.of());
    }

    long records() {
        return records;
    }

    /** How many records the ledgers have called for, one by one. */
    long owed() {
        return owed;
    }

    private void addRow(Message message) {
        Row row = Row.of(message.after());
        Step step = new Step(row.name(), row.version());
        boolean isNew;
        if (message.op().equals("r")) {
            // A row that is written during the snapshot may be snapshotted as well, but only once.
            isNew = round.ledger.has(Effect.SNAPSHOT) && round.snapshotted.add(row.name());
            if (feed == Subject.Feed.NONE) {
                seen.add(step);
            }
        } else {
            isNew = seen.add(step);
            round.arrived.add(step);
            newest = Math.max(newest, row.version());
            if (feed == Subject.Feed.LATEST_VERSIONS && round.ledger.deletedBefore(row.name(), message.timestamp())) {
                round.sentOnceDeleted++;
            }
        }
        boolean followsDelete = row.name().equals(round.deleted.remove(message.key()));
        if (!isNew) {
            note(Flaw.REPEATED, message);
        } else if (row.version() < latest.getOrDefault(message.key(), 0L)
                || (followsDelete && !round.ledger.has(Effect.CLEAR))) {
            note(Flaw.OUT_OF_ORDER, message);
        }
        latest.merge(message.key(), row.version(), Math::max);
        round.sent.add(row.name());
        names.put(message.key(), row.name());
        replay.put(message.key(), message);
    }

    private void addDelete(Message message) {
        JsonNode before = message.before();
        String row = before.hasNonNull("name")
                ? before.get("name").asText()
                : names.getOrDefault(message.key(), before.path("_id").asText());
        Step step = new Step(row, Step.DELETE);
        if (row.equals(round.deleted.put(message.key(), row)) && !mayBeDeletedTwice(row)) {
            note(Flaw.REPEATED, message);
        } else if (!round.ledger.deletes(row) && !round.ledger.has(Effect.CLEAR)) {
            note(seen.contains(step) ? Flaw.REPEATED : Flaw.WRONG, message);
        }
        seen.add(step);
        round.arrived.add(step);
        names.put(message.key(), row);
        replay.put(message.key(), message);
    }

    /** A row that a fault has put back can be deleted again before the snapshot has reached it. */
    private boolean mayBeDeletedTwice(String row) {
        return round.ledger.has(Effect.SNAPSHOT)
                && round.ledger.loaded().contains(row)
                && round.ledger.deletes(row)
                && round.deletedTwice.add(row);
    }

    private void addTombstone(Message message) {
        Message last = replay.remove(message.key());
        if (last == null) {
            note(Flaw.REPEATED, message);
        } else if (!last.op().equals("d")) {
            note(Flaw.WRONG, message);
        }
        round.arrived.add(new Step(names.getOrDefault(message.key(), message.key()), Step.TOMBSTONE));
    }

    private Stream<Step> owedChanges() {
        return round.ledger.changes().entrySet().stream()
                .filter(change -> feed == Subject.Feed.EVERY_CHANGE && change.getValue() > round.gapEnd)
                .map(Map.Entry::getKey);
    }

    private List<Object> lost(Collection<Row> table) {
        Set<Row> replayed = new HashSet<>();
        replay.values().forEach(message -> replayed.add(Row.of(message.after())));
        return Stream.<Object>concat(
                        owedChanges().filter(step -> !round.arrived.contains(step)),
                        table.stream()
                                .filter(row -> !replayed.contains(row)
                                        || (round.ledger.has(Effect.SNAPSHOT) && !round.sent.contains(row.name()))))
                .toList();
    }

    /** A row that is there under two keys is wrong under one. */
    private List<Message> wrong(Collection<Row> table) {
        Set<Row> unmatched = new HashSet<>(table);
        List<Message> wrong = new ArrayList<>();
        for (Message message : replay.values()) {
            if (!unmatched.remove(Row.of(message.after()))) {
                wrong.add(message);
            }
        }
        return wrong;
    }
}
