package io.headwater.spi;

import io.headwater.config.Start;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import java.util.List;

/** Reads one split. The feed and several chunks are read at the same time, on different threads. */
public interface SplitSource {
    /** The position for a split with no offset. For a snapshot and for now, it is the present position. */
    Position start(Start start);

    /** Opens the feed strictly after a position, given as its {@link Position#text}. */
    Feed openFeed(String position);

    /** Up to {@code rows} of a table's rows to infer a schema from, the same ones every time if possible. */
    List<Value> sample(Table table, int rows);

    /**
     * Cuts this split's part of a table into at most {@code ranges} ranges, which together miss no row. Like
     * {@link #read}, it is called only once this source's feed has returned a batch.
     */
    SnapshotPlan plan(Table table, int ranges);

    /**
     * Reads the next rows of a range. The read must be at least as new as all that this source's feed has returned.
     *
     * @param range a range from {@link #plan}, or the text of what a row or a chunk left of one
     * @param position the position of the newest change that was sent, which the read must show too
     */
    Chunk read(Table table, String range, String position, int maxRows, int maxBytes);
}
