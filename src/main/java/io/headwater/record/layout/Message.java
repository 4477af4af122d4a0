package io.headwater.record.layout;

import io.headwater.record.schema.HeapSizes;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A record without its source partition and offset, which are its split's.
 *
 * @param topicOfSchema set on a schema notice, which belongs to that topic's own source partition instead
 * @param schemaOffset the offset of a schema notice: the whole inferred schema
 * @param heapBytes about how much heap it holds, beside its schemas: those count in the notice that announces them
 * @param timestamp null for the time at which it is sent
 */
public record Message(
        String topic,
        @Nullable Schema keySchema,
        @Nullable Object key,
        @Nullable Schema valueSchema,
        @Nullable Object value,
        @Nullable Headers headers,
        @Nullable String topicOfSchema,
        @Nullable Map<String, ?> schemaOffset,
        long heapBytes,
        @Nullable Long timestamp) {
    /** Covers what every message has: an envelope, its source, and the record and offset that are made of it. */
    public static final int BASE_HEAP_BYTES = 512;

    private static final long HEADER_HEAP_BYTES = 100;

    /** A record that is no schema notice. */
    public static Message of(
            String topic, @Nullable Schema keySchema, @Nullable Object key, Payload value, @Nullable Headers headers) {
        long heap = BASE_HEAP_BYTES
                + HeapSizes.of(key)
                + value.heapBytes()
                + (headers == null ? 0 : headers.size() * HEADER_HEAP_BYTES);
        return new Message(topic, keySchema, key, value.schema(), value.value(), headers, null, null, heap, null);
    }

    public Message at(@Nullable Long time) {
        return new Message(
                topic, keySchema, key, valueSchema, value, headers, topicOfSchema, schemaOffset, heapBytes, time);
    }

    public Message withHeader(String name, String text) {
        Headers more = new ConnectHeaders(headers).addString(name, text);
        return new Message(
                topic,
                keySchema,
                key,
                valueSchema,
                value,
                more,
                topicOfSchema,
                schemaOffset,
                heapBytes + text.length(),
                timestamp);
    }
}
