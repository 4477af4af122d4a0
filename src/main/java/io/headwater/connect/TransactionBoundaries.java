package io.headwater.connect;

import io.headwater.model.SourceException;
import io.headwater.runtime.emit.OutgoingRecord;
import java.util.List;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.source.TransactionContext;

/** Asks the worker for commits under {@code transaction.boundary=connector}, where it makes none by itself. */
final class TransactionBoundaries {
    private final TransactionContext transactions;
    private List<OutgoingRecord> lastPolled = List.of();

    TransactionBoundaries(SourceTaskContext context) {
        transactions = context.transactionContext();
        if (transactions == null) {
            throw SourceException.fatal("This worker would ignore transaction.boundary=connector. Set"
                    + " exactly.once.source.support=enabled on the workers, or remove transaction.boundary.");
        }
    }

    /**
     * Called with each poll's records. The worker has sent those of the last poll by now, but keeps them until it
     * commits. They are emptied, so that a transaction can be far larger than the heap.
     */
    void polled(List<OutgoingRecord> records) {
        lastPolled.forEach(OutgoingRecord::releaseContent);
        lastPolled = records;
        for (OutgoingRecord record : records) {
            if (record.isCommitPoint()) {
                transactions.commitTransaction(record);
            }
        }
    }
}
