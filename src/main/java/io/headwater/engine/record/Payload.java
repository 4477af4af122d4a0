package io.headwater.engine.record;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A record's value.
 *
 * @param value null for a tombstone
 * @param atMost a cheap bound on the value's size, which may be several times too high
 * @param heapBytes about how much heap the value holds
 */
record Payload(@Nullable Schema schema, @Nullable Object value, long atMost, long heapBytes) {
    static final Payload TOMBSTONE = new Payload(null, null, 0, 0);
}
