package io.headwater.promises;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A fresh, empty collection, container or label: all that {@link Promises} needs from a database.
 *
 * <p>A row is a flat map of strings, longs and booleans. Its field {@code name} identifies it; a table makes its own
 * identity from that ({@code _id}, or {@code id} and a partition key), and may add fields, which the suite ignores.
 * Several threads write at once, never to the same row. A write has committed when its method returns.
 */
public interface Table extends AutoCloseable {
    /** What a database or its feed can't do. The suite leaves out what needs it. */
    enum Limit {
        /** Of several writes to a row it may report only the last, and snapshot rows may look like updates. */
        LATEST_VERSION_ONLY,
        /** Its feed does not report a row that {@link Table#purge} removes. */
        UNREPORTED_DELETES,
        /** It has no position that could expire. */
        NO_LOST_POSITIONS,
        /** It has no feed: every change is found by comparison. */
        NO_FEED,
        /** A table is only a selection of rows, and can't be dropped. */
        NO_DROPS,
        NO_RENAMES,
        /** Each table has its own feed. One that is included again goes on from its position, with no snapshot. */
        FEED_PER_TABLE,
        /** No setting selects rows by their content. */
        NO_FILTERS
    }

    /** {@code connector.class}, the connection, and the settings that select this table alone. */
    Map<String, String> config();

    /** Creates a table {@code other} of one row beside this one, and returns the config that selects it alone. */
    Map<String, String> configOfOther();

    /** Settings that give each row another key, which is unique too. */
    Map<String, String> otherKeys();

    /** Settings that select only the rows whose {@code flag} is true. Not with {@link Limit#NO_FILTERS}. */
    default Map<String, String> onlyFlagged() {
        throw new UnsupportedOperationException();
    }

    /** It ends in {@code .rows}. */
    String topic(String prefix);

    default Set<Limit> limits() {
        return Set.of();
    }

    /** Adds rows that don't exist, up to a few thousand at once. */
    void insert(List<Map<String, Object>> rows);

    /** Gives an existing row exactly these fields, in one change that the feed reports with this very state. */
    void replace(Map<String, Object> row);

    /** Sets some fields of an existing row, and keeps the others. */
    void update(String name, Map<String, Object> fields);

    /** Removes an existing row, in a way that the feed reports. */
    void delete(String name);

    /** Removes existing rows outright. The feed reports that, except with {@link Limit#UNREPORTED_DELETES}. */
    void purge(List<String> names);

    /** Drops the table, and creates an empty one under its name. Not with {@link Limit#NO_DROPS}. */
    default void drop() {
        throw new UnsupportedOperationException();
    }

    /** Fills another table with these rows, and renames it over this one. Not with {@link Limit#NO_RENAMES}. */
    default void renameOver(List<Map<String, Object>> rows) {
        throw new UnsupportedOperationException();
    }

    /** Gives the table a name that is not captured. The next insert makes a new one. Not with {@link Limit#NO_RENAMES}. */
    default void renameAway() {
        throw new UnsupportedOperationException();
    }

    /** The present content, read from the database. */
    List<Map<String, Object>> rows();

    /**
     * Moves the database's log on without touching this table. Returns whether stored offsets, as the REST API lists
     * them, have passed that point.
     */
    Predicate<JsonNode> writeElsewhere();

    /**
     * Makes the position of a stopped connector unusable, by pruning the log. Not with {@link Limit#NO_LOST_POSITIONS}. Returns phrases,
     * of the cause and of the remedy, that the task's failure must hold.
     */
    List<String> losePosition();

    /** A value that any write to the server would change, also one outside this table. */
    Object footprint();

    @Override
    void close();
}
