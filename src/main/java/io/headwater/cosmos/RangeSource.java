package io.headwater.cosmos;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.Description;
import io.headwater.cosmos.item.ItemReader;
import io.headwater.cosmos.item.PartitionKey;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PastedPosition;
import io.headwater.cosmos.position.Segment;
import io.headwater.engine.config.Choice;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One range of one container. */
final class RangeSource implements SplitSource {
    private final ContainerClient container;
    private final HashRange range;
    private final Capture capture;
    private final Copier copier;
    private final Map<String, ItemReader> readersByRid = new ConcurrentHashMap<>();

    RangeSource(ContainerClient container, HashRange range, Capture capture) {
        this.container = container;
        this.range = range;
        this.capture = capture;
        Set<Operation> sent = capture.settings().operations();
        // The latest-version feed reports a create as an update.
        boolean sendsCreates = capture.feed() == FeedMode.LATEST || sent.contains(Operation.CREATE);
        this.copier = new Copier(container, sendsCreates && sent.contains(Operation.UPDATE));
    }

    @Override
    public Position start(Start start) {
        Description found = container.describe();
        String rid = found.rid();
        FeedMode feed = capture.feed();
        if (start instanceof Start.Token token) {
            return pasted(rid, PastedPosition.parse(token.text()));
        }
        List<Segment> present = container.pin(rid, feed, range);
        if (start instanceof Start.Snapshot || start instanceof Start.Now) {
            long now = Math.max(Instant.now().getEpochSecond(), found.modified().getEpochSecond());
            return new Bookmark(
                    rid,
                    feed,
                    0,
                    present.stream().map(part -> part.at(part.cursor(), now)).toList());
        }
        long since = start instanceof Start.Time time ? time.instant().toEpochMilli() : 0;
        List<Segment> unread =
                present.stream().map(part -> Segment.after(part.range(), 0)).toList();
        return new Bookmark(rid, feed, Math.max(0, since), unread);
    }

    @Override
    public Feed follow(String position) {
        Bookmark bookmark = Bookmark.parse(position);
        Optional<Description> found = container.find(bookmark.rid());
        if (found.isEmpty() || bookmark.isDropped()) {
            return new DroppedFeed(container, bookmark);
        }
        if (bookmark.feed() != capture.feed()) {
            throw SourceException.positionLost("The stored position of " + container.table() + " is of cosmos.feed="
                    + Choice.spelling(bookmark.feed()) + ", and the other feed can't go on from it.");
        }
        new RestoreCheck(container).onOpen(bookmark, found.get());
        return new RangeFeed(container, reader(found.get()), bookmark);
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return container.find().map(found -> copier.sample(found.rid(), rows)).orElse(List.of());
    }

    @Override
    public CopyPlan plan(Table table, int ranges) {
        return container
                .find()
                .map(found -> copier.plan(found.rid(), range, ranges))
                .orElse(new CopyPlan(List.of(), 0));
    }

    @Override
    public Chunk read(Table table, String rest, String position, int maxRows, int maxBytes) {
        Bookmark copy = Bookmark.parse(rest);
        return Optional.ofNullable(readersByRid.get(copy.rid()))
                .or(() -> container.find(copy.rid()).map(this::reader))
                .map(reader -> copier.read(reader, copy, Bookmark.parse(position), maxRows, maxBytes))
                .orElse(Copier.ENDED);
    }

    /** A container's time also moves when its definition is edited, which only copies more. */
    @Override
    public boolean createdAfter(Instant connectorBegan) {
        return container.describe().modified().isAfter(connectorBegan);
    }

    private ItemReader reader(Description found) {
        Table table = container.table();
        return readersByRid.computeIfAbsent(
                found.rid(),
                rid -> new ItemReader(
                        table,
                        PartitionKey.of(found.keyPaths()),
                        capture.deleteMarks().of(table)));
    }

    private Bookmark pasted(String rid, PastedPosition all) {
        String host = new Connection(capture.settings()).host();
        PastedPosition own = all.of(host, container.table(), rid, () -> container.partitions(rid));
        if (own.tokens().stream().anyMatch(token -> token.feed() != capture.feed())) {
            throw SourceException.fatal("start.position is of the other change feed of " + container.table()
                    + ". Set cosmos.feed to the one that it was read from.");
        }
        List<Segment> segments = own.cut(range).stream()
                .map(piece -> own.furthest(piece).orElseGet(() -> unnamed(piece)))
                .toList();
        return new Bookmark(rid, capture.feed(), own.since(), segments);
    }

    /** Another reader stores nothing for a range that gave it no change. Only its beginning is sure to miss none. */
    private Segment unnamed(HashRange piece) {
        if (capture.feed() == FeedMode.ALL_VERSIONS) {
            throw SourceException.fatal("start.position has nothing for range " + piece + " of " + container.table()
                    + ", and the all-versions feed can't be read from its beginning. Add that range's position,"
                    + " exclude the container, or set start.from=snapshot.");
        }
        return Segment.after(piece, 0);
    }
}
