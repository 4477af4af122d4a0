package io.headwater.soak;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A database under soak: one table to write to, and the ways in which it can let a connector down. */
interface Subject extends AutoCloseable {
    String name();

    /** {@code connector.class} and the connection, which runs through whatever the faults need. */
    Map<String, String> config();

    /** Adds rows of version 0. */
    void load(List<String> rows);

    /** Creates or replaces a row. Doing so again, when the first try ended in doubt, makes no second change. */
    void write(String row, long version);

    void delete(String row);

    /** Each fault returns once it is over. */
    void restart();

    /** Another server takes over. */
    void elect(Random random);

    void cut(Duration time);

    void blackHole(Duration time);

    void throttle(Duration time);

    @Override
    void close();
}
