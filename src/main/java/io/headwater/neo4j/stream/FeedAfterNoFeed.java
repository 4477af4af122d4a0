package io.headwater.neo4j.stream;

import io.headwater.model.Table;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.position.Neo4jPosition;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import java.util.ArrayList;
import java.util.List;

/**
 * Change data capture for a connector that last ran with {@link NoFeed}. It begins at the present, with a gap for
 * each table. Only the last gap moves the position, so a restart before that begins anew for all of them.
 */
public final class FeedAfterNoFeed implements Feed {
    private final List<Table> tables;
    private final Neo4jPosition present;
    private final Feed changes;
    private boolean begun;

    /** @param changes the feed from {@code present} on */
    public FeedAfterNoFeed(List<Table> tables, Neo4jPosition present, Feed changes) {
        this.tables = tables;
        this.present = present;
        this.changes = changes;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (begun) {
            return changes.poll(maxBytes);
        }
        begun = true;
        List<Event> gaps = new ArrayList<>();
        for (Table table : tables) {
            gaps.add(new Event.Gap(
                    gaps.size() + 1 < tables.size() ? NoFeed.POSITION : present,
                    table,
                    FeedKind.SETTING + " has changed from none to cdc, so " + table + " gets a new snapshot."));
        }
        return new Batch(gaps, present, false);
    }

    @Override
    public void close() {
        changes.close();
    }
}
