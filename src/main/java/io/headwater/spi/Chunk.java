package io.headwater.spi;

import io.headwater.model.Change;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rows read from a range.
 *
 * @param rest what is left of the range, or null if it has ended
 * @param reached whether a feed whose last {@link Batch#end} is the argument has returned every change that this read
 *     could see. Makes no request. It must become true both on an idle feed and on one that is never idle. If it becomes
 *     true too early, older changes follow a row and lead back to its state
 */
public record Chunk(List<Row> rows, @Nullable Position rest, Predicate<Position> reached) {
    /**
     * A row, whose operation is {@link io.headwater.model.Operation#READ}.
     *
     * @param rest what is left of the range after exactly this row
     */
    public record Row(Change change, Position rest) {}

    public long bytes() {
        return rows.stream().mapToLong(row -> row.change().bytes()).sum();
    }
}
