package io.headwater.engine.record;

/** Writes one table's values. */
sealed interface Format permits JsonFormat, TypedFormat {
    Payload write(Content content);

    /** The same content in fewer bytes, if this format can give them, for a payload that may be too large. */
    default Payload compact(Content content, Payload payload) {
        return payload;
    }

    /** Frees the memory that the next write can rebuild. */
    default void rest() {}
}
