package io.headwater.spi.optional;

import io.headwater.model.Table;
import io.headwater.spi.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** For a {@code SplitSource} that takes over the keys of the splits that other settings gave. */
public interface SplitHandover {

    /** The splits of other settings whose keys overlap this one's. */
    List<String> predecessors();

    /**
     * The position from which this split goes on where its predecessors stopped.
     *
     * @param positions position by split, latest owner first; an earlier offset of this split may be among them
     */
    Position inherit(Map<String, String> positions);

    /**
     * Gives this split's rows of a table, cut by the split that owned them last. Empty if this split and those others
     * own whole tables. Throws if this split cannot go on from these positions.
     *
     * @param positions as for {@link #inherit}, or only this split's own
     */
    default Optional<Function<Table, List<Share>>> shares(Map<String, String> positions) {
        return Optional.empty();
    }

    /** Some rows of a table. */
    interface Share {
        /** Null if no split that has a position owned them. */
        @Nullable
        String owner();

        /** A snapshot's range that has just these rows. */
        String wholeRange();

        /** What the owner's unread ranges hold of these rows. */
        List<String> narrow(List<String> ranges);
    }
}
