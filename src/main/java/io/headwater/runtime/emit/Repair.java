package io.headwater.runtime.emit;

import io.headwater.model.Change;
import io.headwater.model.RowKey;
import org.jspecify.annotations.Nullable;

/**
 * A row or a delete that reconciliation sends.
 *
 * @param key a delete's is the one in the topic, which other settings may have made
 * @param partition where the stale row lies, since only a tombstone on the same partition removes it
 */
public record Repair(Change change, RowKey key, @Nullable Integer partition) {}
