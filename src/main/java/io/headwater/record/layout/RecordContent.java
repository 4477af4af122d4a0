package io.headwater.record.layout;

import io.headwater.model.Delta;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * What a record's value says, after the field rules.
 *
 * @param oversize the size of the record that this one stands in for
 */
public record RecordContent(
        Table table,
        String op,
        @Nullable Value before,
        @Nullable Value after,
        @Nullable Delta changes,
        Origin origin,
        @Nullable Long oversize) {}
