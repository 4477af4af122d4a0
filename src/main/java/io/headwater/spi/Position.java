package io.headwater.spi;

/** An exact place in a feed or in a range. There is one for each record but few are stored, so the text can be lazy. */
@FunctionalInterface
public interface Position {
    /** What the offset holds: the same text on every call, with no content beyond keys. */
    String text();

    /** Whether an event's position that an earlier run stored is this one. */
    default boolean isSameAs(Position stored) {
        return text().equals(stored.text());
    }
}
