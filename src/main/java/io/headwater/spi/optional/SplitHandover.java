package io.headwater.spi.optional;

import io.headwater.spi.Position;
import java.util.List;
import java.util.Map;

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
}
