package io.headwater.record.layout;

/** Writes one table's values. */
public sealed interface ValueFormat permits JsonFormat, TypedFormat {
    Payload write(RecordContent content);

    /** The same content in fewer bytes, if this format can give them, for a payload that may be too large. */
    default Payload compact(RecordContent content, Payload payload) {
        return payload;
    }

    /** Frees the memory that the next write can rebuild. */
    default void evict() {}
}
