package io.headwater.record.layout;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A record's value.
 *
 * @param value null for a tombstone
 * @param atMost a cheap bound on the value's size, which may be several times too high
 * @param heapBytes about how much heap the value holds
 */
public record Payload(@Nullable Schema schema, @Nullable Object value, long atMost, long heapBytes) {
    public static final Payload TOMBSTONE = new Payload(null, null, 0, 0);
}
