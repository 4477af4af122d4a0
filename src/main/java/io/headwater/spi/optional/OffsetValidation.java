package io.headwater.spi.optional;

/** For a {@code DatabaseType} that checks the offsets that users send over REST. */
public interface OffsetValidation {

    /** Throws {@link IllegalArgumentException}, with the cause, unless this is a valid split id and position. */
    void checkOffset(String split, String position);

    /** Throws unless this is a valid range of a snapshot. */
    void checkRange(String range);
}
