package io.headwater.cosmos.stream;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.model.SourceException;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import java.util.List;

/** The feed of a dropped container. It sends the drop once, and then stops the task if the container is re-created. */
public final class DroppedContainerFeed implements Feed {
    private final ContainerClient container;
    private CosmosPosition position;

    public DroppedContainerFeed(ContainerClient container, CosmosPosition position) {
        this.container = container;
        this.position = position;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (position.isDropped()) {
            if (container.find(position.rid()).isPresent()) {
                throw SourceException.positionLost(
                        "Container " + container.table() + " is back after it was seen dropped.");
            }
            return new Batch(List.of(), position, true);
        }
        boolean announces = position.announcesDrop();
        position = position.dropped();
        Event drop = new Event.Drop(position, container.table(), System.currentTimeMillis());
        return new Batch(announces ? List.of(drop) : List.of(), position, true);
    }

    @Override
    public void close() {}
}
