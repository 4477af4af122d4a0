package io.headwater.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change's {@code source}.
 *
 * @param commitMillis when it was committed; for a snapshot row, when it was last written or else read
 * @param extras a value or null for each of {@link Dialect#sourceFields}
 * @param event the feed's own entry, for the database's layouts. No field rule has been applied to it
 * @param order set by the engine under {@code record.transactions}, for a change that has a transaction
 */
public record Origin(
        long commitMillis,
        @Nullable String transaction,
        List<@Nullable Object> extras,
        @Nullable Object event,
        @Nullable TransactionOrder order) {
    public Origin(long commitMillis, @Nullable String transaction, List<@Nullable Object> extras) {
        this(commitMillis, transaction, extras, null);
    }

    public Origin(
            long commitMillis, @Nullable String transaction, List<@Nullable Object> extras, @Nullable Object event) {
        this(commitMillis, transaction, extras, event, null);
    }

    Origin inOrder(TransactionOrder place) {
        return new Origin(commitMillis, transaction, extras, event, place);
    }
}
