package io.headwater.runtime.split;

import io.headwater.model.Table;
import io.headwater.offset.SplitOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A split as it is assigned to a task.
 *
 * @param table its only table, if it has just one
 * @param parent the split that was divided into it, whose offset says where it begins
 */
public record AssignedSplit(
        String id, @Nullable Table table, @Nullable String parent) {
    public List<AssignedSplit> successors(SplitOffset offset) {
        return offset.successors().keySet().stream()
                .map(child -> new AssignedSplit(child, table, id))
                .toList();
    }
}
