package io.headwater.cosmos.stream;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.LsnCursor;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.model.Operation;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pulls one container's change feed for a range, a page at a time. Until the engine divides it, its segments take turns. */
final class ContainerFeed {
    private final ContainerClient container;
    private final ContainerMetadata found;
    private final CosmosEventReader reader;
    private final ItemProjection projection;
    private final NewestLsns scanned;

    /** The commit time that each segment has been read up to. */
    private final Map<HashRange, Long> readUpTo = new HashMap<>();

    /** The segments whose partitions were asked, and had reached their cursors. */
    private final Set<HashRange> reached = new HashSet<>();

    private CosmosPosition position;
    private int turn;
    private int idleTurns;

    ContainerFeed(
            ContainerClient container,
            ContainerMetadata found,
            CosmosEventReader reader,
            NewestLsns scanned,
            CosmosPosition position) {
        this.scanned = scanned;
        this.container = container;
        this.found = found;
        this.reader = reader;
        this.projection = reader.projection();
        this.position = position;
    }

    CosmosPosition position() {
        return position;
    }

    /** Null if the container is gone, or was restored. */
    @Nullable
    Batch poll(int maxBytes) {
        int index = interrupted().orElse(turn % position.segments().size());
        turn = index + 1;
        Segment segment = position.segments().get(index);
        FeedPage page = container.read(position, segment, projection, Integer.MAX_VALUE, maxBytes);
        if (page instanceof FeedPage.ItemPage items) {
            if (mayBeBehind(segment, items)) {
                if (new RestoreCheck(container).hasShorterLog(position, segment)) {
                    return null;
                }
                reached.add(segment.range());
            }
            return isSiblingOfInterrupted(segment, items)
                    ? passInterrupted(index, segment)
                    : batch(index, segment, items);
        }
        if (page instanceof FeedPage.PartitionSplit divided) {
            position = position.replacing(index, segment.dividedInto(divided.parts()));
            turn = index;
            idleTurns = 0;
            long parent = stillBehind(readUpTo.remove(segment.range()));
            divided.parts().forEach(part -> readUpTo.put(part, parent));
            return ending(List.of(), false, Collections.min(readUpTo.values()));
        }
        return null;
    }

    /** A page holds whole transactions, so only a restart interrupts one. Its segment then goes ahead of its turn. */
    private OptionalInt interrupted() {
        return IntStream.range(
                        0, reader.namesTransactions() ? position.segments().size() : 0)
                .filter(index -> position.segments().get(index).cursor().isInsideTransaction())
                .findFirst();
    }

    /** Both children of a partition inherit its cursor. The one without the transaction must not end it by a later one. */
    private boolean isSiblingOfInterrupted(Segment segment, FeedPage.ItemPage page) {
        return interrupted().isPresent()
                && !page.items().isEmpty()
                && page.items().get(0).lsn() > segment.cursor().lsn() + 1;
    }

    private Batch passInterrupted(int index, Segment segment) {
        position = position.replacing(
                index, List.of(segment.at(LsnCursor.after(segment.cursor().lsn() + 1))));
        return ending(List.of(), false, System.currentTimeMillis());
    }

    /** A cursor beyond the end of the log reads nothing, without an error. If a reply doesn't tell that end, ask once. */
    private boolean mayBeBehind(Segment segment, FeedPage.ItemPage page) {
        long lsn = segment.cursor().lsn();
        boolean doubtful =
                page.newest() == FeedPage.ItemPage.UNKNOWN ? !reached.contains(segment.range()) : page.newest() < lsn;
        return page.items().isEmpty() && (doubtful || page.end() < lsn);
    }

    private Batch batch(int index, Segment segment, FeedPage.ItemPage page) {
        CosmosPosition start = position;
        List<CosmosEvent> entries = new ArrayList<>(page.items().size());
        for (FeedItem item : page.items()) {
            entries.add(start.feed() == FeedMode.LATEST ? reader.latest(item, Operation.UPDATE) : reader.version(item));
        }
        List<Event> events = new ArrayList<>(entries.size());
        // With several write regions, times are not in the order of LSNs.
        LongAccumulator latestCommit = new LongAccumulator(Math::max, 0);
        Set<Long> opened = new HashSet<>();
        CosmosEvent.forEachAfter(segment.cursor(), entries, (entry, cursor) -> {
            if (reader.namesTransactions() && opened.add(entry.lsn())) {
                // BEGIN is stored with this position, so that a restart goes on with this transaction and no other's.
                LsnCursor opening = segment.cursor().advancedTo(LsnCursor.opening(entry.lsn()));
                if (!opening.equals(segment.cursor())) {
                    events.add(new Event.Write(start.movedTo(index, opening, 0), List.of()));
                }
            }
            latestCommit.accumulate(entry.change().origin().commitMillis() / 1000);
            events.add(new Event.Write(start.movedTo(index, cursor, latestCommit.get()), List.of(entry.change())));
        });
        // A position that was pasted, or stored by 0.2.1, has no time by which a restore would show.
        if (segment.writtenBy() == 0 && page.items().isEmpty() && page.caughtUp()) {
            latestCommit.accumulate(found.presentSecond());
        }
        LsnCursor end = segment.cursor().advancedTo(LsnCursor.after(page.end()));
        position = start.replacing(index, List.of(segment.at(end, latestCommit.get())));
        readUpTo.put(segment.range(), readUpTo(segment.range(), page));
        boolean idle = page.caughtUp() || (events.isEmpty() && end.equals(segment.cursor()));
        idleTurns = idle ? idleTurns + 1 : 0;
        boolean allIdle = idleTurns >= position.segments().size();
        if (allIdle) {
            idleTurns = 0;
        }
        return ending(events, allIdle, Collections.min(readUpTo.values()));
    }

    private Batch ending(List<Event> events, boolean pause, long readUpToMillis) {
        return new Batch(events, position, pause, readUpToMillis, interrupted().isPresent());
    }

    private long readUpTo(HashRange range, FeedPage.ItemPage page) {
        List<FeedItem> items = page.items();
        if (!items.isEmpty()) {
            return items.get(items.size() - 1).commitSeconds() * 1000;
        }
        return page.caughtUp() && !scanned.areAheadOf(range, page) ? Batch.CAUGHT_UP : stillBehind(readUpTo.get(range));
    }

    /** For a read that gave nothing though more may follow. With no commit time to go by, lag counts from now. */
    private static long stillBehind(@Nullable Long before) {
        return before == null || before == Batch.CAUGHT_UP ? System.currentTimeMillis() : before;
    }
}
