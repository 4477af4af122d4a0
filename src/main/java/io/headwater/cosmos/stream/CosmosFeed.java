package io.headwater.cosmos.stream;

import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.PartitionKeyHash;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.HashRange;
import io.headwater.model.SourceException;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a range through every container that has its name. A container that is re-created or restored is a drop, and
 * then a new table. The range keeps its bounds, and is divided further where the new container's partitions cut it.
 */
public final class CosmosFeed implements Feed {
    /** After a longer pause, a whole restore may have passed unseen. */
    private static final Duration LONGEST_UNCHECKED_PAUSE = Duration.ofMinutes(1);

    /** The time that a container's other ranges get, beyond their poll interval, to be done with its predecessor. */
    private static final Duration TIME_FOR_OTHER_RANGES = Duration.ofSeconds(10);

    private final ContainerClient container;
    private final HashRange range;
    private final CosmosConfig config;
    private final NewestLsns scanned;
    private CosmosPosition position;
    private @Nullable ContainerFeed open;
    private long polledNanos;
    private @Nullable Long successorSeenNanos;

    public CosmosFeed(
            ContainerClient container,
            HashRange range,
            CosmosConfig config,
            NewestLsns scanned,
            CosmosPosition position) {
        this.container = container;
        this.range = range;
        this.config = config;
        this.scanned = scanned;
        this.position = position;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (position.isDropped()) {
            return successor();
        }
        if (open == null || System.nanoTime() - polledNanos > LONGEST_UNCHECKED_PAUSE.toNanos()) {
            open = openContainer();
        }
        Batch batch = open == null ? null : open.poll(maxBytes);
        polledNanos = System.nanoTime();
        if (open == null || batch == null) {
            return drop();
        }
        position = open.position();
        return batch;
    }

    /** Null if the position's container is gone. */
    private @Nullable ContainerFeed openContainer() {
        ContainerMetadata found = container.find(position.rid()).orElse(null);
        if (found == null) {
            return null;
        }
        if (position.feed() != config.feed()) {
            throw SourceException.positionLost(
                    "The stored position of " + container.table() + " was read with cosmos.feed="
                            + EnumValidator.spelling(position.feed()) + ", and the other feed can't resume from it.");
        }
        return new RestoreCheck(container).wasRestored(position, found)
                ? null
                : new ContainerFeed(container, found, CosmosEventReader.of(found, config), scanned, position);
    }

    /** Every range clears its own rows, but only that of the lowest hashes announces the drop. */
    private Batch drop() {
        open = null;
        position = position.dropped();

        Event drop = new Event.Drop(
                position,
                container.table(),
                System.currentTimeMillis(),
                range.min().isEmpty());
        return new Batch(List.of(drop), position, false);
    }

    private Batch successor() {
        ContainerMetadata found = container.find().orElse(null);
        if (found == null) {
            successorSeenNanos = null;
        }
        if (found == null || waitsForOtherRanges(found)) {
            return new Batch(List.of(), position, true);
        }
        scanned.forget();
        if (found.rid().equals(position.rid())) {
            container.forgetPartitions(found.rid());
        }
        // No snapshot will send what a new outbox got before it was found. A restored one has the rid that it had.
        boolean isNewOutbox = !found.rid().equals(position.rid())
                && new OutboxConfig(config.settings()).skipsSnapshotOf(container.table());
        position = isNewOutbox
                ? container.firstPosition(found, config.feed(), range, 0)
                : container.presentPosition(found, config.feed(), range);
        successorSeenNanos = null;
        return new Batch(List.of(new Event.Recreate(position, container.table())), position, false);
    }

    /**
     * Tasks can't talk, so new rows wait where another range could still erase them: by its truncate record, or by a
     * delete that it decided on while the container was gone, and rows were shared out by another hash.
     */
    private boolean waitsForOtherRanges(ContainerMetadata found) {
        HeadwaterConfig settings = config.settings();
        boolean erasable = settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE
                || (settings.taskCount() > 1 && !found.keyHash().equals(PartitionKeyHash.VERSION_2));
        if (!erasable || range.equals(HashRange.ALL)) {
            return false;
        }
        if (successorSeenNanos == null) {
            successorSeenNanos = System.nanoTime();
        }
        return System.nanoTime() - successorSeenNanos
                < TIME_FOR_OTHER_RANGES.plus(settings.pollInterval()).toNanos();
    }
}
