package io.headwater.spi;

import java.util.Map;

/** An open change feed. One thread uses it at a time. After an error it is closed, and a new one is opened. */
public interface Feed extends AutoCloseable {
    /** The next events, of about {@code maxBytes} at most. Waits no more than a second for the first one. */
    Batch poll(int maxBytes);

    /**
     * The splits that should replace this one at the end of the last batch, each with its position; usually none.
     * Makes no request. The engine asks after each batch, and follows the advice once no copy is under way.
     */
    default Map<String, Position> divide() {
        return Map.of();
    }

    @Override
    void close();
}
