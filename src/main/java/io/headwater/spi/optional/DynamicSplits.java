package io.headwater.spi.optional;

import io.headwater.spi.Split;
import java.time.Instant;
import java.util.Optional;

/** For a {@code Database} whose splits come and go with its tables. They are listed every discovery interval. */
public interface DynamicSplits {

    /** A split that is no longer listed, if that is because its table was dropped rather than excluded. */
    Optional<Split> ofDroppedTable(String split);

    /** Whether such a split has no drop left to send after this position. */
    boolean isPastDrop(String position);

    /** Whether the split's table was created after the connector first ran, and so needs a snapshot even under a start from now. */
    boolean createdAfter(String split, Instant connectorBegan);
}
