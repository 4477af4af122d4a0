package io.headwater.runtime.transaction;

import io.headwater.model.Change;
import io.headwater.model.OpenTransaction;
import io.headwater.model.Origin;
import io.headwater.record.RecordFactory;
import io.headwater.record.transaction.TransactionTopic;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.spi.Batch;
import io.headwater.spi.Position;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts BEGIN and END around the rows of each of a split's transactions, and numbers those rows. All that it knows is in
 * the split's offset, so it goes on exactly from any record.
 */
public final class TransactionCounter {
    private final OffsetTracker tracker;
    private final RecordFactory records;
    private final TransactionTopic topic;

    public TransactionCounter(OffsetTracker tracker, RecordFactory records) {
        this.tracker = tracker;
        this.records = records;
        this.topic = records.transactionTopic();
    }

    /** Queues the changes of one write. A transaction begins with its first row, so one without rows never shows. */
    public void send(Position event, List<Change> changes) {
        OpenTransaction counted = tracker.offset().transaction();
        if (changes.isEmpty()) {
            tracker.sendChanges(event, changes, counted);
            return;
        }
        Origin origin = changes.get(0).origin();
        String id = origin.transaction();
        if (counted != null && !counted.id().equals(id)) {
            end();
            counted = null;
        }
        List<Change> numbered = new ArrayList<>(changes.size());
        for (Change change : changes) {
            int rows = records.rowCount(change);
            if (id == null || rows == 0) {
                numbered.add(change);
                continue;
            }
            if (counted == null) {
                counted = new OpenTransaction(id, origin.commitMillis(), List.of());
                tracker.beginTransaction(counted, topic.begin(counted));
            }
            numbered.add(change.inOrder(counted.orderOfNextRow(change.table())));
            counted = counted.plus(change.table(), rows);
        }
        tracker.sendChanges(event, numbered, counted);
    }

    /** Whether a transaction may still be open once this batch has been sent. */
    public boolean staysOpenAfter(Batch batch) {
        // After a restart right behind a BEGIN, the feed has not reached that transaction, and cannot tell of it.
        OpenTransaction open = tracker.offset().transaction();
        return batch.midTransaction() || (open != null && open.tables().isEmpty());
    }

    /** Called when the feed shows that no transaction is under way. */
    public void end() {
        OpenTransaction open = tracker.offset().transaction();
        if (open != null) {
            tracker.endTransaction(topic.end(open));
        }
    }
}
