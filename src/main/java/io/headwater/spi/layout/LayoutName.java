package io.headwater.spi.layout;

/** The values of {@code record.layout}. */
public enum LayoutName {
    HEADWATER,
    /** That of the database maker's own connector. */
    OFFICIAL,
    DEBEZIUM
}
