package io.headwater.spi;

/** An open change feed. One thread uses it at a time. After an error it is closed, and a new one is opened. */
public interface Feed extends AutoCloseable {
    /** The next events, of about {@code maxBytes} at most. Waits no more than a second for the first one. */
    Batch poll(int maxBytes);

    @Override
    default void close() {}
}
