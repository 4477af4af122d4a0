package io.headwater.soak;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A database under soak: one table to write to, and the ways in which it can let a connector down. */
interface Subject extends AutoCloseable {
    enum Feed {
        EVERY_CHANGE,
        /** Writes to a row can merge, and only a comparison finds a delete. */
        LATEST_VERSIONS,
        /** Comparisons find all changes. */
        NONE
    }

    String name();

    Feed feed();

    /** {@code connector.class} and the connection, which runs through whatever the faults need. */
    Map<String, String> config();

    /** A value of {@code key.fields} that gives each row another key than its own. */
    String otherKey();

    /** The present content, read from the database. */
    List<Row> rows();

    void insert(List<Row> rows);

    /** Creates or replaces a row. Doing so again, when the first try ended in doubt, makes no second change. */
    void write(Row row);

    void delete(List<String> rows);

    /** Drops the table, and fills a new one. Each fault returns once it is over. */
    Set<Effect> drop(List<Row> rows);

    /** Puts a backup of these rows in the table's place. */
    Set<Effect> restore(List<Row> rows);

    /** Gives the table's name to another, which has these rows. */
    Set<Effect> rename(List<Row> rows, Random random);

    /** Keeps the connectors away while the writes are made, and until the log has lost them. */
    Set<Effect> losePosition(Runnable writes);

    void restart();

    /** Another server takes over. */
    void elect(Random random);

    void cut(Duration time);

    void blackHole(Duration time);

    void throttle(Duration time);

    @Override
    void close();
}
