package io.headwater.cosmos;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.engine.source.Batch;
import io.headwater.engine.source.Event;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.SourceException;
import java.util.List;

/** The feed of a container that has gone: it announces the drop, then only watches for a successor, which stops it. */
final class DroppedFeed implements Feed {
    private final ContainerClient container;
    private Bookmark bookmark;

    DroppedFeed(ContainerClient container, Bookmark bookmark) {
        this.container = container;
        this.bookmark = bookmark;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (bookmark.isDropped()) {
            if (container.find(bookmark.rid()).isPresent()) {
                throw SourceException.positionLost(
                        "Container " + container.table() + " is back after it was seen dropped.");
            }
            return new Batch(List.of(), bookmark, true);
        }
        boolean speaks = bookmark.announcesDrop();
        bookmark = bookmark.dropped();
        Event drop = new Event.Drop(bookmark, container.table(), System.currentTimeMillis());
        return new Batch(speaks ? List.of(drop) : List.of(), bookmark, true);
    }

    @Override
    public void close() {}
}
