package io.headwater.runtime.emit;

import io.headwater.model.Change;
import io.headwater.model.RowKey;
import java.util.List;

/**
 * A row or a delete that reconciliation sends.
 *
 * @param key a delete's is the one in the topic, which other settings may have made
 * @param partitions where the records lie that it replaces, since compaction goes by partition. If empty, the producer
 *     chooses one
 */
public record Repair(Change change, RowKey key, List<Integer> partitions) {}
