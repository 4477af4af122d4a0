package io.headwater.metrics;

import java.util.function.DoubleSupplier;

/** Where metrics are published. A task that was slow to stop may still hold their names when its successor starts. */
interface Gauges {
    void add(String name, String description, DoubleSupplier value);

    /** Retries the gauges whose names were still taken. */
    default void publishWaiting() {}

    void close();
}
