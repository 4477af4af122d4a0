package io.headwater.runtime.reconcile;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import io.headwater.replay.TopicCursor;
import io.headwater.replay.TopicIndex;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.reconcile.recognize.RowRecognizer;
import io.headwater.runtime.reconcile.recognize.TopicRow;
import io.headwater.spi.optional.SharedTables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads one reconciliation's topics: first into an index, then again for the stale rows. Runs in the background. */
final class TopicScan {
    /** A step ends after this many records, so that the reconciliation can report progress or be cancelled. */
    private static final int RECORDS_PER_STEP = 50_000;

    private static final int STALE_ROWS_PER_STEP = 1000;
    private static final int STALE_KEY_BYTES_PER_STEP = 1 << 20;

    /** A row to delete. */
    record StaleRow(ReconcileTarget target, TopicRow.Own row, int partition) {}

    final Set<String> topics;
    final TopicCursor cursor;
    private final TopicIndex index;
    private final RowRecognizer recognizer;
    private final Predicate<RowKey> kept;
    private final Map<Table, List<ReconcileTarget>> targets;
    private final Map<Table, SharedTables.RowOwners> owners = new HashMap<>();
    private final Map<Table, Map<String, ReconcileTarget>> bySplit = new HashMap<>();
    private long recordsRead;
    private long foreignRecords;

    /** @param kept the rows that are never stale */
    TopicScan(
            Set<String> topics,
            TopicCursor cursor,
            TopicIndex index,
            RowRecognizer recognizer,
            Predicate<RowKey> kept,
            List<ReconcileTarget> targets,
            @Nullable SharedTables shared) {
        this.topics = topics;
        this.cursor = cursor;
        this.index = index;
        this.recognizer = recognizer;
        this.kept = kept;
        this.targets = targets.stream().collect(Collectors.groupingBy(ReconcileTarget::table));
        if (shared != null) {
            this.targets.forEach((table, shares) -> {
                Map<String, ReconcileTarget> ids =
                        shares.stream().collect(Collectors.toMap(one -> one.split().id, one -> one));
                bySplit.put(table, ids);
                owners.put(table, shared.rowOwners(table, List.copyOf(ids.keySet())));
            });
        }
    }

    /** Takes in all that has been written by now. */
    void extend() {
        cursor.extend(topics);
    }

    /**
     * Whether the topics have had nothing before the request, as after a connector's first snapshot. Where compaction
     * has removed a stale row, its delete may still lack a tombstone.
     */
    boolean beginsWithMark(int mark) {
        return cursor.allBeginWith(record -> record.offset() == 0 && recognizer.hasMark(record, mark));
    }

    /** Indexes the next records, and returns about how many are left. */
    long indexMore() {
        long stepEnd = recordsRead + RECORDS_PER_STEP;
        cursor.read(record -> {
            index(record);
            return ++recordsRead < stepEnd;
        });
        return cursor.remaining();
    }

    boolean ownersAreCurrent() {
        return owners.values().stream().allMatch(SharedTables.RowOwners::isCurrent);
    }

    long recordsRead() {
        return recordsRead;
    }

    long foreignRecords() {
        return foreignRecords;
    }

    /** Adds the next stale rows of a pass that {@link TopicCursor#rewound} began. */
    void findStale(TopicCursor pass, List<StaleRow> found) {
        long[] work = {0, 0};
        pass.read(record -> {
            if (index.isStale(record)) {
                found.add(stale(record));
                work[1] += record.serializedKeySize();
            }
            return ++work[0] < RECORDS_PER_STEP
                    && work[1] < STALE_KEY_BYTES_PER_STEP
                    && found.size() < STALE_ROWS_PER_STEP;
        });
    }

    private void index(ConsumerRecord<byte[], byte[]> record) {
        TopicRow row = recognize(record);
        ReconcileTarget target = row instanceof TopicRow.Own own ? targetOf(own) : null;
        if (row instanceof TopicRow.Own own && target != null) {
            requireHeader(record, target);
            long hash = own.key().hash(index.seed());
            index.put(record, hash, own.digest());
            if ((own.mark() != 0 && own.mark() == target.request().mark()) || kept.test(own.key())) {
                index.markCurrent(hash);
            }
        } else if (row == TopicRow.Other.UNREADABLE) {
            // No row confirms it, so it is found again unless a later record replaces it.
            index.put(record, Hash.add(index.seed(), recordsRead), 0);
        } else {
            foreignRecords += row == TopicRow.Other.FOREIGN ? 1 : 0;
            index.remove(record);
        }
    }

    /** Without their marks, the rows that were just sent would be taken for stale ones. */
    private void requireHeader(ConsumerRecord<byte[], byte[]> row, ReconcileTarget target) {
        if (recognizer.hasLostItsHeader(row, target.request().millis())) {
            throw SourceException.fatal("A transform removes the header headwater.row from the records of "
                    + row.topic() + ", so the stale rows of " + target.table() + " cannot be told from the others. Let"
                    + " that header through, and add the table to snapshot.again. Or set " + StaleRowPolicy.KEEP + ".");
        }
    }

    private TopicRow recognize(ConsumerRecord<byte[], byte[]> record) {
        TopicRow row = recognizer.recognize(record);
        if (row instanceof TopicRow.Own own && own.identity() == null) {
            SharedTables.RowOwners shared = owners.get(own.key().table());
            return shared == null || shared.ownAll() ? row : TopicRow.Other.UNREADABLE;
        }
        return row;
    }

    private @Nullable ReconcileTarget targetOf(TopicRow.Own row) {
        Table table = row.key().table();
        SharedTables.RowOwners shared = owners.get(table);
        Identity identity = row.identity();
        if (shared == null || identity == null) {
            return requireNonNull(targets.get(table)).get(0);
        }
        return requireNonNull(bySplit.get(table)).get(shared.splitOf(identity));
    }

    private StaleRow stale(ConsumerRecord<byte[], byte[]> record) {
        if (recognize(record) instanceof TopicRow.Own row) {
            return new StaleRow(requireNonNull(targetOf(row)), row, record.partition());
        }
        throw SourceException.fatal("The record at offset " + record.offset() + " of " + record.topic() + "-"
                + record.partition() + " may be a stale row of " + new ArrayList<>(targets.keySet()) + ", but it has no"
                + " headwater.row header, and its source and key cannot be read: a transform or a converter other than"
                + " JSON or Avro has changed them. Let that header through, delete the topic, and add the table to"
                + " snapshot.again. Or set " + StaleRowPolicy.KEEP + ".");
    }
}
