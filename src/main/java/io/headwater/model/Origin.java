package io.headwater.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change's {@code source}.
 *
 * @param commitMillis when it was committed; for a snapshot row, when it was last written or else read
 * @param extras a value or null for each of {@link Dialect#sourceFields}
 * @param event the feed's own entry, for the database's layouts. No field rule has been applied to it
 */
public record Origin(
        long commitMillis,
        @Nullable String transaction,
        List<@Nullable Object> extras,
        @Nullable Object event) {
    public Origin(long commitMillis, @Nullable String transaction, List<@Nullable Object> extras) {
        this(commitMillis, transaction, extras, null);
    }
}
