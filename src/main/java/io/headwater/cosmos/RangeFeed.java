package io.headwater.cosmos;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.Page;
import io.headwater.cosmos.item.Entry;
import io.headwater.cosmos.item.FeedItem;
import io.headwater.cosmos.item.ItemReader;
import io.headwater.cosmos.item.Projection;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.Cursor;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.engine.source.Batch;
import io.headwater.engine.source.Event;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** Pulls a range's change feed, a page at a time. Until the engine divides it, its segments take turns. */
final class RangeFeed implements Feed {
    private final ContainerClient container;
    private final ItemReader reader;
    private final Projection projection;

    /** The commit time that each segment has been read up to. */
    private final Map<HashRange, Long> readUpTo = new HashMap<>();

    /** The segments whose partitions were asked, and had reached their cursors. */
    private final Set<HashRange> reached = new HashSet<>();

    private Bookmark bookmark;
    private int turn;
    private int idleTurns;

    RangeFeed(ContainerClient container, ItemReader reader, Bookmark bookmark) {
        this.container = container;
        this.reader = reader;
        this.projection = reader.projection();
        this.bookmark = bookmark;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (bookmark.isDropped()) {
            return new DroppedFeed(container, bookmark).poll(maxBytes);
        }
        int index = turn % bookmark.segments().size();
        turn = index + 1;
        Segment segment = bookmark.segments().get(index);
        Page page = container.read(bookmark, segment, projection, Integer.MAX_VALUE, maxBytes);
        if (page instanceof Page.Items items) {
            if (mayBeBehind(segment, items)) {
                new RestoreCheck(container).requireReached(bookmark, segment);
                reached.add(segment.range());
            }
            return batch(index, segment, items);
        }
        if (page instanceof Page.Divided divided) {
            bookmark = bookmark.replacing(index, segment.dividedInto(divided.parts()));
            turn = index;
            idleTurns = 0;
            long parent = stillBehind(readUpTo.remove(segment.range()));
            divided.parts().forEach(part -> readUpTo.put(part, parent));
            return new Batch(List.of(), bookmark, false, Collections.min(readUpTo.values()));
        }
        Batch drop = new DroppedFeed(container, bookmark).poll(maxBytes);
        bookmark = bookmark.dropped();
        return drop;
    }

    @Override
    public Map<String, Position> divide() {
        Map<String, Position> children = new LinkedHashMap<>();
        if (bookmark.segments().size() > 1) {
            for (Segment segment : bookmark.segments()) {
                children.put(
                        new RangeId(container.table(), segment.range()).toString(), bookmark.with(List.of(segment)));
            }
        }
        return children;
    }

    @Override
    public void close() {}

    /** A cursor beyond the end of the log reads nothing, without an error. If a reply doesn't tell that end, ask once. */
    private boolean mayBeBehind(Segment segment, Page.Items page) {
        long lsn = segment.cursor().lsn();
        boolean doubtful =
                page.newest() == Page.Items.UNKNOWN ? !reached.contains(segment.range()) : page.newest() < lsn;
        return page.items().isEmpty() && (doubtful || page.end() < lsn);
    }

    private Batch batch(int index, Segment segment, Page.Items page) {
        Bookmark start = bookmark;
        List<Entry> entries = new ArrayList<>(page.items().size());
        for (FeedItem item : page.items()) {
            entries.add(start.feed() == FeedMode.LATEST ? reader.latest(item, Operation.UPDATE) : reader.version(item));
        }
        List<Event> events = new ArrayList<>(entries.size());
        // With several write regions, times are not in the order of LSNs.
        LongAccumulator latestCommit = new LongAccumulator(Math::max, 0);
        Entry.forEachAfter(segment.cursor(), entries, (entry, cursor) -> {
            latestCommit.accumulate(entry.change().origin().commitMillis() / 1000);
            events.add(new Event.Write(start.movedTo(index, cursor, latestCommit.get()), List.of(entry.change())));
        });
        Cursor end = segment.cursor().advancedTo(Cursor.after(page.end()));
        bookmark = start.replacing(index, List.of(segment.at(end, latestCommit.get())));
        readUpTo.put(segment.range(), readUpTo(segment.range(), page));
        boolean idle = page.caughtUp() || (events.isEmpty() && end.equals(segment.cursor()));
        idleTurns = idle ? idleTurns + 1 : 0;
        boolean allIdle = idleTurns >= bookmark.segments().size();
        if (allIdle) {
            idleTurns = 0;
        }
        return new Batch(events, bookmark, allIdle, Collections.min(readUpTo.values()));
    }

    private long readUpTo(HashRange range, Page.Items page) {
        List<FeedItem> items = page.items();
        if (!items.isEmpty()) {
            return items.get(items.size() - 1).commitSeconds() * 1000;
        }
        return page.caughtUp() ? Batch.CAUGHT_UP : stillBehind(readUpTo.get(range));
    }

    /** For a read that gave nothing though more may follow. With no commit time to go by, lag counts from now. */
    private static long stillBehind(@Nullable Long before) {
        return before == null || before == Batch.CAUGHT_UP ? System.currentTimeMillis() : before;
    }
}
