package io.headwater.neo4j.stream;

import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.spi.Batch;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import java.util.List;
import org.neo4j.driver.exceptions.Neo4jException;

/** The feed under {@code neo4j.feed=none}. It reports no change, and is caught up whenever the server answers. */
public record NoFeed(Neo4jConnection connection) implements Feed {
    /** Too short to be taken for a change identifier. */
    public static final Position POSITION = () -> "none";

    @Override
    public Batch poll(int maxBytes) {
        try {
            connection.read(tx -> tx.value("RETURN 1"));
        } catch (Neo4jException e) {
            // A database that was restored from an older dump never reaches the transactions that were seen before.
            if (String.valueOf(e.code()).contains("Bookmark")) {
                connection.forgetBookmarks();
            }
            throw e;
        }
        return new Batch(List.of(), POSITION, true);
    }
}
