package io.headwater.cosmos.snapshot;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.LsnCursor;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.stream.CosmosEvent;
import io.headwater.cosmos.stream.CosmosEventReader;
import io.headwater.cosmos.stream.NewestLsns;
import io.headwater.cosmos.stream.RestoreCheck;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.value.Value;
import io.headwater.spi.Chunk;
import io.headwater.spi.SnapshotPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Snapshots a container by reading its latest-version feed from the beginning up to a fixed LSN. An item that is
 * written meanwhile moves past that LSN, and the stream sends it. So a snapshot needs no query, and no more privileges
 * than the feed.
 *
 * @param streamSendsWrites whether the stream sends creates and updates. If not, the snapshot reads on until it has
 *     caught up
 */
public record CosmosSnapshotReader(ContainerClient container, boolean streamSendsWrites, NewestLsns scanned) {
    private static final int SAMPLE_BYTES = 8 << 20;

    public SnapshotPlan plan(String rid, HashRange range, int ranges) {
        List<Segment> parts = container.currentPositions(rid, FeedMode.LATEST, range).stream()
                .map(now -> new Segment(
                        now.range(),
                        LsnCursor.BEGINNING,
                        streamSendsWrites ? now.cursor().lsn() : Segment.ENDLESS))
                .toList();
        int count = Math.min(ranges, parts.size());
        return new SnapshotPlan(
                IntStream.range(0, count)
                        .mapToObj(i -> parts.subList(i * parts.size() / count, (i + 1) * parts.size() / count))
                        .map(share -> new CosmosPosition(rid, FeedMode.LATEST, 0, share).text())
                        .toList(),
                -1);
    }

    public Chunk read(
            CosmosEventReader reader, CosmosPosition planned, CosmosPosition stream, int maxRows, int maxBytes) {
        Segment first = planned.segments().get(0);
        FeedPage page = container.read(planned, first, reader.projection(), maxRows, maxBytes);
        if (page instanceof FeedPage.PartitionSplit divided) {
            return new Chunk(List.of(), planned.replacing(0, first.dividedInto(divided.parts())), any -> true);
        }
        if (!(page instanceof FeedPage.ItemPage items)) {
            throw gone();
        }
        long streamed = stream.greatestLsn(first.range());
        // A lagging replica may have put the snapshot's end below the stream's start, so that neither would read the
        // items between.
        Segment segment = first.cursor().equals(LsnCursor.BEGINNING)
                ? new Segment(first.range(), first.cursor(), Math.max(first.until(), streamed))
                : first;
        CosmosPosition snapshot = planned.replacing(0, List.of(segment));
        long newest = items.newest() != FeedPage.ItemPage.UNKNOWN
                ? items.newest()
                : items.caughtUp()
                        ? items.end()
                        : container.presentLsn(snapshot.rid(), FeedMode.LATEST, segment.range());
        long until = segment.until() == Segment.ENDLESS ? newest : segment.until();
        // Under eventual consistency a replica can answer with states older than the stream has sent.
        if (newest < Math.max(until, streamed)) {
            if (container
                    .find(stream.rid())
                    .map(found -> new RestoreCheck(container).wasRestored(stream, found))
                    .orElse(true)) {
                throw gone();
            }
            throw SourceException.outage("A replica of " + container.table() + " lags behind the stream.");
        }
        requireProgress(segment, items);
        scanned.note(segment.range(), items);
        List<CosmosEvent> entries = new ArrayList<>(items.items().size());
        for (FeedItem item : items.items()) {
            entries.add(reader.latest(item, Operation.READ));
        }
        List<Chunk.Row> rows = new ArrayList<>(entries.size());
        CosmosEvent.forEachAfter(segment.cursor(), entries, (entry, cursor) -> {
            // An item with the delete mark is left out of the snapshot.
            if (entry.lsn() <= segment.until() && entry.change().operation() == Operation.READ) {
                rows.add(new Chunk.Row(entry.change(), snapshot.movedTo(0, cursor, 0)));
            }
        });
        boolean ended = items.end() >= until || items.caughtUp();
        CosmosPosition rest =
                snapshot.replacing(0, ended ? List.of() : List.of(segment.at(LsnCursor.after(items.end()))));
        long seen = Math.min(
                segment.until(),
                entries.stream().mapToLong(CosmosEvent::lsn).max().orElse(0));
        return new Chunk(
                rows,
                rest.segments().isEmpty() ? null : rest,
                position -> CosmosPosition.parse(position.text()).leastLsn(segment.range()) >= seen);
    }

    /**
     * Has the chunk read again unless the stream finds the drop too. If the snapshot just ended, a passing error would
     * make its unread rows look deleted.
     */
    public SourceException gone() {
        return SourceException.positionLost("Container " + container.table() + " was dropped during its snapshot.");
    }

    /** The oldest items of the whole container, so that every task infers the same schema. */
    public List<Value> sample(String rid, int rows) {
        List<Segment> parts = container.currentPositions(rid, FeedMode.LATEST, HashRange.ALL);
        CosmosPosition beginning = new CosmosPosition(rid, FeedMode.LATEST, 0, parts);
        List<Value> sample = new ArrayList<>();
        for (int i = 0; i < parts.size() && sample.size() < rows; i++) {
            int goal = sample.size() + Math.max(1, (rows - sample.size()) / (parts.size() - i));
            Segment next = parts.get(i).at(LsnCursor.BEGINNING);
            long bytes = SAMPLE_BYTES / parts.size();
            while (sample.size() < goal
                    && bytes > 0
                    && container.read(beginning, next, ItemProjection.SYSTEM, goal - sample.size(), (int) bytes)
                            instanceof FeedPage.ItemPage page
                    && !page.caughtUp()) {
                requireProgress(next, page);
                page.items().stream()
                        .limit((long) goal - sample.size())
                        .forEach(item -> sample.add(item.current().row()));
                bytes -= page.bytes();
                next = next.at(LsnCursor.after(page.end()));
            }
        }
        return sample;
    }

    /** Throws an outage if the feed did not advance, since an immediate retry would be a busy loop. */
    private void requireProgress(Segment segment, FeedPage.ItemPage page) {
        if (!page.caughtUp() && page.end() <= segment.cursor().lsn()) {
            throw SourceException.outage("The change feed of " + container.table() + " does not move on.");
        }
    }
}
