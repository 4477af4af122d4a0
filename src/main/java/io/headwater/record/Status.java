package io.headwater.record;

import io.headwater.model.Table;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the status topic. A later one of the same kind, split and table replaces it under compaction.
 *
 * @param kind such as {@code heartbeat} or {@code snapshot-done}
 */
public record Status(
        String kind,
        String split,
        @Nullable Table table,
        String message,
        @Nullable Long rowsDone,
        @Nullable Long rowsExpected) {}
