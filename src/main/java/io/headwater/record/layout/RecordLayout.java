package io.headwater.record.layout;

import io.headwater.model.Change;
import io.headwater.model.RowKey;
import java.util.List;

/** Gives the topic, key, value and headers of one table's records. Called on the poll thread only. */
public interface RecordLayout {
    String topic();

    /**
     * Adds the records of a change. Their number and order must depend only on the change and the settings, since an
     * offset resumes within an event by counting its records.
     *
     * @param mark the number of the table's pending reconciliation, or zero. The {@link RowHeader} carries it
     */
    void write(Change change, int mark, List<Message> messages);

    /** How many of the records of {@link #write} count in a transaction: all but the tombstones that follow deletes. */
    default int rowCount(Change change) {
        return 1;
    }

    /** Adds the records of a whole row or a delete under exactly this key, which earlier settings may have made. */
    void repair(Change change, RowKey key, List<Message> messages);

    RowKey key(Change change);

    /** The names in this table's keys, beside those that name the table. */
    List<String> keyFields();

    /** The record that says that all of the table's rows are gone. */
    default Message truncate(long commitMillis) {
        throw new IllegalStateException("This layout has no truncate record");
    }

    /** Frees the memory that the next write can rebuild. */
    default void evict() {}
}
