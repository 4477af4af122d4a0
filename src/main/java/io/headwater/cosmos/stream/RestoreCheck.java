package io.headwater.cosmos.stream;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.LsnCursor;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.model.SourceException;
import io.headwater.runtime.schedule.Waits;
import java.time.Duration;
import java.util.List;

/**
 * Finds out whether a position is of a container that has since been deleted and restored. Such a container keeps its
 * rid and starts its LSNs anew, so an old position would silently skip its changes.
 */
public record RestoreCheck(ContainerClient container) {
    /** Each request may go to another replica. */
    private static final int REPLICAS_ASKED = 3;

    private static final Duration BETWEEN_REPLICAS = Duration.ofMillis(100);

    /** A young partition's replica can lag by half of its log. One that has this many more transactions can't. */
    private static final long LEAST_TELLING_GAP = 100;

    /** The service refuses the requests of a client whose clock is further off. A start's time is the worker's. */
    private static final Duration LARGEST_CLOCK_SKEW = Duration.ofMinutes(15);

    /**
     * A restore changes the container's timestamp, as an edit of its definition does. If that is unchanged, this makes
     * no request.
     */
    public boolean wasRestored(CosmosPosition position, ContainerMetadata found) {
        for (Segment segment : position.segments()) {
            if (isModifiedSince(segment, found)) {
                // Restored items keep their times, so this also finds those that were written and not read before.
                long laterSecond = Math.min(
                        found.modified().getEpochSecond(), segment.writtenBy() + LARGEST_CLOCK_SKEW.toSeconds());
                CosmosPosition since =
                        new CosmosPosition(position.rid(), FeedMode.LATEST, laterSecond * 1000, List.of());
                if (hasShorterLog(position, segment)
                        || hasLaterWrite(
                                since,
                                Segment.after(segment.range(), 0),
                                segment.cursor().lsn())) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * Whether the partition is behind the position because of a restore. Throws if it is behind with no sign of one: as
     * an outage if replication can explain that.
     */
    boolean hasShorterLog(CosmosPosition position, Segment segment) {
        long stored = segment.cursor().lsn();
        long present = 0;
        for (int asked = 0; asked < REPLICAS_ASKED; asked++) {
            Waits.sleep(BETWEEN_REPLICAS.multipliedBy(asked));
            present = Math.max(present, container.presentLsn(position.rid(), position.feed(), segment.range()));
            if (present >= stored) {
                return false;
            }
        }
        if (container
                .find(position.rid())
                .filter(found -> isModifiedSince(segment, found))
                .isPresent()) {
            return true;
        }
        String behind = "range " + segment.range() + " is at LSN " + present + ", behind the position's " + stored;
        if (stored - present > Math.max(present, LEAST_TELLING_GAP)) {
            throw SourceException.positionLost("Container " + container.table() + " was restored from a backup, or the"
                    + " position belongs to another container: " + behind + ".");
        }
        throw SourceException.outage("A replica of " + container.table() + " lags: " + behind + ". If the container"
                + " was restored, or the account failed over and lost writes, then reset the offsets.");
    }

    /** Everything up to the position was written before {@code since}, unless the container was restored. */
    private boolean hasLaterWrite(CosmosPosition since, Segment unread, long storedLsn) {
        Segment next = unread;
        while (next.cursor().lsn() < storedLsn) {
            FeedPage page = container.read(since, next, ItemProjection.SYSTEM, 100, 1 << 20);
            if (page instanceof FeedPage.PartitionSplit divided) {
                return next.dividedInto(divided.parts()).stream()
                        .anyMatch(part -> hasLaterWrite(since, part, storedLsn));
            }
            if (!(page instanceof FeedPage.ItemPage items)
                    || items.end() <= next.cursor().lsn()) {
                return false;
            }
            // The service finds a time only roughly, so the page may begin with earlier items.
            if (items.items().stream()
                    .anyMatch(item -> item.lsn() <= storedLsn && item.commitSeconds() * 1000 >= since.since())) {
                return true;
            }
            next = next.at(LsnCursor.after(items.caughtUp() ? storedLsn : items.end()));
        }
        return false;
    }

    private static boolean isModifiedSince(Segment segment, ContainerMetadata found) {
        return segment.writtenBy() != 0 && found.modified().getEpochSecond() > segment.writtenBy();
    }
}
