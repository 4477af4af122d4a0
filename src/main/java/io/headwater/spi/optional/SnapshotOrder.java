package io.headwater.spi.optional;

import io.headwater.model.Table;

/** For a {@code Database} some of whose tables should be snapshotted before others. */
public interface SnapshotOrder {

    /** A table's snapshot does not begin while that of a table of an earlier stage is in progress. */
    int snapshotStage(Table table);

    /** A range is not read until those of its table that have an earlier stage have been sent. */
    default int rangeStage(String range) {
        return 0;
    }
}
