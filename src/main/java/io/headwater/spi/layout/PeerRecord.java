package io.headwater.spi.layout;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record of a {@link PeerFormat}.
 *
 * @param value null for a tombstone
 * @param headers this record's own, since the engine and transforms add to them
 * @param timestamp null for the time at which it is sent
 */
public record PeerRecord(
        @Nullable Schema keySchema,
        @Nullable Object key,
        @Nullable Schema valueSchema,
        @Nullable Object value,
        @Nullable Headers headers,
        @Nullable Long timestamp) {
    public PeerRecord(
            @Nullable Schema keySchema, @Nullable Object key, @Nullable Schema valueSchema, @Nullable Object value) {
        this(keySchema, key, valueSchema, value, null, null);
    }
}
