package io.headwater.record.layout;

import io.headwater.model.Change;
import java.util.List;

/** Gives the topic, key, value and headers of one table's records. Called on the poll thread only. */
public interface RecordLayout {
    String topic();

    /**
     * Adds the records of a change. Their number and order must depend only on the change and the settings, since an
     * offset resumes within an event by counting its records.
     */
    void write(Change change, List<Message> messages);

    /** The record that says that all of the table's rows are gone. */
    Message truncate(long commitMillis);

    /** Frees the memory that the next write can rebuild. */
    void evict();
}
