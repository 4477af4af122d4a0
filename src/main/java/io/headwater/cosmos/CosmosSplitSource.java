package io.headwater.cosmos;

import io.headwater.config.Start;
import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.CosmosSplitId;
import io.headwater.cosmos.position.CosmosStartPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.snapshot.CosmosSnapshotReader;
import io.headwater.cosmos.stream.CosmosEventReader;
import io.headwater.cosmos.stream.CosmosFeed;
import io.headwater.cosmos.stream.NewestLsns;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.spi.Chunk;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.Divisible;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One range of one container. */
final class CosmosSplitSource implements SplitSource, Divisible {
    private final ContainerClient container;
    private final HashRange range;
    private final CosmosConfig config;
    private final NewestLsns scanned = new NewestLsns();
    private final CosmosSnapshotReader snapshotReader;
    private final Map<String, CosmosEventReader> readersByRid = new ConcurrentHashMap<>();

    CosmosSplitSource(ContainerClient container, HashRange range, CosmosConfig config) {
        this.container = container;
        this.range = range;
        this.config = config;
        Set<Operation> sent = config.settings().operations();
        // The latest-version feed reports a create as an update.
        boolean sendsCreates = config.feed() == FeedMode.LATEST || sent.contains(Operation.CREATE);
        this.snapshotReader =
                new CosmosSnapshotReader(container, sendsCreates && sent.contains(Operation.UPDATE), scanned);
    }

    @Override
    public Position start(Start start) {
        FeedMode feed = config.feed();
        ContainerMetadata found = container.find().orElse(null);
        if (found == null) {
            return CosmosPosition.ofMissing(feed, range);
        }
        String rid = found.rid();
        if (start instanceof Start.Pasted token) {
            return pasted(rid, CosmosStartPosition.parse(token.text()));
        }
        if (start instanceof Start.Snapshot || start instanceof Start.Now) {
            return container.presentPosition(found, feed, range);
        }
        long since = start instanceof Start.Time time ? time.instant().toEpochMilli() : 0;
        return container.firstPosition(found, feed, range, Math.max(0, since));
    }

    @Override
    public Feed openFeed(String position) {
        return new CosmosFeed(container, range, config, scanned, CosmosPosition.parse(position));
    }

    @Override
    public Map<String, Position> successors(Position position) {
        CosmosPosition parsed = position instanceof CosmosPosition own ? own : CosmosPosition.parse(position.text());
        Map<String, Position> children = new LinkedHashMap<>();
        if (parsed.segments().size() > 1) {
            for (Segment segment : parsed.segments()) {
                children.put(
                        new CosmosSplitId(container.table(), segment.range()).toString(),
                        parsed.with(List.of(segment)));
            }
        }
        return children;
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return container
                .find()
                .map(found -> snapshotReader.sample(found.rid(), rows))
                .orElse(List.of());
    }

    @Override
    public SnapshotPlan plan(Table table, int ranges) {
        return container
                .find()
                .map(found -> snapshotReader.plan(found.rid(), range, ranges))
                .orElse(new SnapshotPlan(
                        List.of(CosmosPosition.ofMissing(FeedMode.LATEST, range).text()), -1));
    }

    @Override
    public Chunk read(Table table, String rest, String position, int maxRows, int maxBytes) {
        CosmosPosition snapshot = CosmosPosition.parse(rest);
        CosmosPosition stream = CosmosPosition.parse(position);
        if (stream.isDropped()) {
            return new Chunk(List.of(), null, any -> true);
        }
        CosmosEventReader reader = readersByRid.computeIfAbsent(
                stream.rid(),
                rid -> CosmosEventReader.of(container.find(rid).orElseThrow(snapshotReader::gone), config));
        if (!snapshot.rid().equals(stream.rid())) {
            // It was planned while the stream's container seemed gone.
            String rid = container
                    .find(stream.rid())
                    .orElseThrow(snapshotReader::gone)
                    .rid();
            String whole = snapshotReader.plan(rid, range, 1).ranges().get(0);
            return new Chunk(List.of(), () -> whole, any -> true);
        }
        return snapshotReader.read(reader, snapshot, stream, maxRows, maxBytes);
    }

    private CosmosPosition pasted(String rid, CosmosStartPosition all) {
        String host = new CosmosConnectionConfig(config.settings()).host();
        CosmosStartPosition own = all.of(host, container.table(), rid, () -> container.partitions(rid));
        if (own.tokens().stream().anyMatch(token -> token.feed() != config.feed())) {
            throw SourceException.fatal("start.position is from the other change feed of " + container.table()
                    + ". Set cosmos.feed to the one that it was read from.");
        }
        List<Segment> segments = own.cut(range).stream()
                .map(piece -> own.furthest(piece).orElseGet(() -> unnamed(piece)))
                .toList();
        return new CosmosPosition(rid, config.feed(), own.since(), segments);
    }

    /**
     * The previous reader stores no position for a range that had no changes. Only reading that range from its
     * beginning is sure to miss none.
     */
    private Segment unnamed(HashRange piece) {
        if (config.feed() == FeedMode.ALL_VERSIONS) {
            throw SourceException.fatal("start.position has nothing for range " + piece + " of " + container.table()
                    + ", and the all-versions feed can't be read from its beginning. Add that range's position,"
                    + " exclude the container, or set start.from=snapshot.");
        }
        return Segment.after(piece, 0);
    }
}
