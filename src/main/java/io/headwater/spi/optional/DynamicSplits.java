package io.headwater.spi.optional;

import io.headwater.model.Table;
import io.headwater.spi.Position;
import io.headwater.spi.Split;
import java.time.Instant;
import java.util.Optional;

/** For a {@code Database} whose splits come and go with its tables. They are listed every discovery interval. */
public interface DynamicSplits {

    /** A split that is no longer listed, if that is because its table was dropped rather than excluded. */
    Optional<Split> ofDroppedTable(String split);

    /** The split that a table begins with. Makes no request. */
    Split splitOf(Table table);

    /** Where the split of a dropped table starts if it has no offset. Its feed then reports the drop. */
    Position beforeDrop();

    /** Whether such a split has no drop left to send after this position. */
    boolean isPastDrop(String position);

    /** Whether the split's table was created after the connector first ran, and so needs a snapshot even under a start from now. */
    boolean createdAfter(String split, Instant connectorBegan);

    /**
     * The last creation of a table, captured or not, up to this time; the epoch if there was none. For {@link
     * #createdAfter} it is as good as the time itself, and unlike the clock it is the same at each start.
     */
    Instant lastCreationBy(Instant time);
}
