package io.headwater.spi;

import java.util.function.DoubleConsumer;

/** A database's own counters, such as request units. They show in the task's metrics. */
@FunctionalInterface
public interface Meters {
    /** For a client that belongs to no task. */
    Meters NONE = (name, description) -> amount -> {};

    /** The counter of this name, such as {@code request-units-total}. It can be added to from any thread. */
    DoubleConsumer counter(String name, String description);
}
