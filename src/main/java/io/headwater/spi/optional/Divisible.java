package io.headwater.spi.optional;

import io.headwater.spi.Position;
import java.util.Map;

/** For a {@code SplitSource} that can be replaced by several splits, as when a partition splits. */
public interface Divisible {

    /**
     * The splits that should replace this one at a position, each with its own; usually none. Makes no request. The
     * engine asks at a fresh start and after each batch, and divides once no snapshot is in progress.
     */
    Map<String, Position> successors(Position position);
}
