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
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Copies a container by reading its latest-version feed from the beginning up to a pinned LSN. An item that is written
 * meanwhile moves past that LSN, and is the stream's to send. So a copy needs no query, and no more rights than a feed.
 *
 * @param streamSendsWrites if it does not, nothing may be left to it, and the copy reads on until it has caught up
 */
record Copier(ContainerClient container, boolean streamSendsWrites) {
    static final Chunk ENDED = new Chunk(List.of(), null, stream -> true);

    private static final int SAMPLE_BYTES = 8 << 20;

    CopyPlan plan(String rid, HashRange range, int ranges) {
        List<Segment> parts = container.pin(rid, FeedMode.LATEST, range).stream()
                .map(now -> new Segment(
                        now.range(),
                        Cursor.BEGINNING,
                        streamSendsWrites ? now.cursor().lsn() : Segment.ENDLESS))
                .toList();
        int count = Math.min(ranges, parts.size());
        return new CopyPlan(
                IntStream.range(0, count)
                        .mapToObj(i -> parts.subList(i * parts.size() / count, (i + 1) * parts.size() / count))
                        .map(share -> new Bookmark(rid, FeedMode.LATEST, 0, share).text())
                        .toList(),
                -1);
    }

    Chunk read(ItemReader reader, Bookmark planned, Bookmark stream, int maxRows, int maxBytes) {
        Segment first = planned.segments().get(0);
        Page page = container.read(planned, first, reader.projection(), maxRows, maxBytes);
        if (page instanceof Page.Divided divided) {
            return new Chunk(List.of(), planned.replacing(0, first.dividedInto(divided.parts())), any -> true);
        }
        if (!(page instanceof Page.Items items)) {
            return ENDED;
        }
        long streamed = stream.greatestLsn(first.range());
        // A replica that lags can have pinned the snapshot below the stream's start, leaving items to neither.
        Segment segment = first.cursor().equals(Cursor.BEGINNING)
                ? new Segment(first.range(), first.cursor(), Math.max(first.until(), streamed))
                : first;
        Bookmark copy = planned.replacing(0, List.of(segment));
        long newest = items.newest() != Page.Items.UNKNOWN
                ? items.newest()
                : items.caughtUp() ? items.end() : container.presentLsn(copy.rid(), FeedMode.LATEST, segment.range());
        long until = segment.until() == Segment.ENDLESS ? newest : segment.until();
        // Under eventual consistency a replica can answer with states older than the stream has sent.
        if (newest < Math.max(until, streamed)) {
            throw SourceException.outage("A replica of " + container.table() + " lags behind the stream.");
        }
        requireProgress(segment, items);
        List<Entry> entries = new ArrayList<>(items.items().size());
        for (FeedItem item : items.items()) {
            entries.add(reader.latest(item, Operation.READ));
        }
        List<Chunk.Row> rows = new ArrayList<>(entries.size());
        Entry.forEachAfter(segment.cursor(), entries, (entry, cursor) -> {
            // An item with the delete mark is no row.
            if (entry.lsn() <= segment.until() && entry.change().operation() == Operation.READ) {
                rows.add(new Chunk.Row(entry.change(), copy.movedTo(0, cursor, 0)));
            }
        });
        boolean ended = items.end() >= until || items.caughtUp();
        Bookmark rest = copy.replacing(0, ended ? List.of() : List.of(segment.at(Cursor.after(items.end()))));
        long seen = Math.min(
                segment.until(), entries.stream().mapToLong(Entry::lsn).max().orElse(0));
        return new Chunk(
                rows,
                rest.segments().isEmpty() ? null : rest,
                position -> Bookmark.parse(position.text()).leastLsn(segment.range()) >= seen);
    }

    /** The items that were written longest ago, of the whole container, so that every task learns the same schema. */
    List<Value> sample(String rid, int rows) {
        List<Segment> parts = container.pin(rid, FeedMode.LATEST, HashRange.ALL);
        Bookmark beginning = new Bookmark(rid, FeedMode.LATEST, 0, parts);
        List<Value> sample = new ArrayList<>();
        for (int i = 0; i < parts.size() && sample.size() < rows; i++) {
            int goal = sample.size() + Math.max(1, (rows - sample.size()) / (parts.size() - i));
            Segment next = parts.get(i).at(Cursor.BEGINNING);
            long bytes = SAMPLE_BYTES / parts.size();
            while (sample.size() < goal
                    && bytes > 0
                    && container.read(beginning, next, Projection.SYSTEM, goal - sample.size(), (int) bytes)
                            instanceof Page.Items page
                    && !page.caughtUp()) {
                requireProgress(next, page);
                page.items().stream()
                        .limit((long) goal - sample.size())
                        .forEach(item -> sample.add(item.current().row()));
                bytes -= page.bytes();
                next = next.at(Cursor.after(page.end()));
            }
        }
        return sample;
    }

    /** Asking again at once would only spin. */
    private void requireProgress(Segment segment, Page.Items page) {
        if (!page.caughtUp() && page.end() <= segment.cursor().lsn()) {
            throw SourceException.outage("The change feed of " + container.table() + " does not move on.");
        }
    }
}
