package io.headwater.engine.record;

import io.headwater.engine.source.Delta;
import io.headwater.engine.source.Origin;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * What a record's value says, after the field rules.
 *
 * @param oversize the size of the record that this one stands in for
 */
record RecordContent(
        Table table,
        String op,
        @Nullable Value before,
        @Nullable Value after,
        @Nullable Delta changes,
        Origin origin,
        @Nullable Long oversize) {}
