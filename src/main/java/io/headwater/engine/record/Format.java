package io.headwater.engine.record;

/** Writes one table's values. */
sealed interface Format permits JsonFormat, TypedFormat {
    Payload write(Content content);

    /** The size of what was just written once it is converted, or a little more. */
    long size(Payload payload);

    /** Frees the memory that the next write can rebuild. */
    default void rest() {}
}
