package io.headwater.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table's snapshot is read. Its ranges are read in parallel, each one chunk after chunk.
 *
 * @param ranges text that the offset holds
 * @param expectedRows an estimate for progress reports, or -1
 * @param skipped why the table's rows are left out, for the log and the status topic; usually null
 */
public record SnapshotPlan(
        List<String> ranges, long expectedRows, @Nullable String skipped) {
    public SnapshotPlan(List<String> ranges, long expectedRows) {
        this(ranges, expectedRows, null);
    }
}
