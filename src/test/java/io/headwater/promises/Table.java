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
    /** What a feed can't do. */
    enum Limit {
        /** Of several writes to a row it may report only the last, and snapshot rows may look like updates. */
        LATEST_VERSION_ONLY,
        /** It reports no deletes, so the suite makes none. */
        NO_DELETES
    }

    /** {@code connector.class}, the connection, and the settings that select this table alone. */
    Map<String, String> config();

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

    /** The present content, read from the database. */
    List<Map<String, Object>> rows();

    /**
     * Moves the database's log on without touching this table. Returns whether stored offsets, as the REST API lists
     * them, have passed that point.
     */
    Predicate<JsonNode> writeElsewhere();

    /**
     * Makes the position of a stopped connector unusable: prunes the log, or re-creates the container. Returns phrases,
     * of the cause and of the fix, that the task's failure must hold.
     */
    List<String> losePosition();

    /** A value that any write to the server would change, also one outside this table. */
    Object footprint();

    @Override
    void close();
}
