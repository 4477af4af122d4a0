package io.headwater.audit;

import io.headwater.audit.ScannedRows.ScannedRow;
import io.headwater.config.EnumValidator;
import io.headwater.model.value.Hash;
import io.headwater.replay.DiskMap;
import io.headwater.replay.TopicIndex;
import java.io.IOException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Counts each key once, by how the topics' index compares with the database, and names those that differ. */
final class Comparison {
    enum KeyOutcome {
        EQUAL,
        MISSING,
        EXTRA,
        DIFFERING,
        /** It differs, and was written while the audit ran. */
        CHANGED,
        /** The topic has only a reference to a row that was too large. */
        REFERENCED
    }

    private static final Set<KeyOutcome> DIFFERENCES =
            EnumSet.of(KeyOutcome.MISSING, KeyOutcome.EXTRA, KeyOutcome.DIFFERING);

    private final ScannedRows rows;
    private final ReplayedTopics topics;
    private final TopicIndex index;
    private final Consumer<String> differences;
    private final Map<KeyOutcome, Long> counts = new EnumMap<>(KeyOutcome.class);
    private long rowsInBoth;

    Comparison(ScannedRows rows, ReplayedTopics topics, TopicIndex index, Consumer<String> differences)
            throws IOException {
        this.rows = rows;
        this.topics = topics;
        this.index = index;
        this.differences = differences;
        // By row: a hash of its key's bytes, and one if the topics also have it under other bytes.
        try (DiskMap spellings = new DiskMap()) {
            rows.forEach(row -> rowsInBoth += index.compare(row.hash(), 0) == TopicIndex.Verdict.MISSING ? 0 : 1);
            // The index holds only hashes, so an extra key's name takes another pass over the topics.
            if (index.countRecords() > rowsInBoth) {
                topics.forEachRow((record, row) -> findExtra(record, row, spellings));
            }
            rows.forEach(row -> {
                long slot = spellings.find(row.hash());
                // To a consumer such a row is there twice, and its delete would remove only one.
                note(
                        slot >= 0 && spellings.second(slot) != 0 ? KeyOutcome.EXTRA : outcomeOf(row),
                        row.key(),
                        row.hash());
            });
        }
    }

    long differences() {
        return DIFFERENCES.stream().mapToLong(this::count).sum();
    }

    String summary() {
        String summary = "%s equal, %s missing, %s extra, %s differing; %s changed during the audit"
                .formatted(
                        count(KeyOutcome.EQUAL),
                        count(KeyOutcome.MISSING),
                        count(KeyOutcome.EXTRA),
                        count(KeyOutcome.DIFFERING),
                        count(KeyOutcome.CHANGED));
        return count(KeyOutcome.REFERENCED) == 0
                ? summary + "."
                : summary + "; " + count(KeyOutcome.REFERENCED) + " sent by reference.";
    }

    private long count(KeyOutcome outcome) {
        return counts.getOrDefault(outcome, 0L);
    }

    private void findExtra(ConsumerRecord<byte[], byte[]> record, long row, DiskMap spellings) {
        byte[] key = record.key() == null ? new byte[0] : record.key();
        long spelling = Hash.add(0, key, 0, key.length);
        long slot = spellings.find(row);
        if (slot < 0) {
            spellings.put(spellings.findOrAdd(row), spelling, 0);
        } else if (spellings.first(slot) != spelling) {
            spellings.put(slot, spelling, 1);
        }
        if (!rows.contains(row)) {
            if (slot < 0) {
                note(KeyOutcome.EXTRA, topics.decoder.key(record), row);
            }
        } else if (index.compare(row, 0) == TopicIndex.Verdict.MISSING) {
            // The row's latest record deleted another spelling of its key, and this one still stands.
            topics.replay(record);
        }
    }

    private KeyOutcome outcomeOf(ScannedRow row) {
        return switch (index.compare(row.hash(), row.digest())) {
            case MISSING -> KeyOutcome.MISSING;
            case EQUAL -> row.shared() ? KeyOutcome.DIFFERING : KeyOutcome.EQUAL;
            case DIFFERING ->
                index.compare(row.hash(), RecordDecoder.REFERENCE) == TopicIndex.Verdict.EQUAL
                        ? KeyOutcome.REFERENCED
                        : KeyOutcome.DIFFERING;
        };
    }

    private void note(KeyOutcome outcome, String key, long row) {
        KeyOutcome counted = DIFFERENCES.contains(outcome) && rows.hasChanged(row) ? KeyOutcome.CHANGED : outcome;
        if (DIFFERENCES.contains(counted)) {
            differences.accept(EnumValidator.spelling(counted) + " " + key);
        }
        counts.merge(counted, 1L, Long::sum);
    }
}
