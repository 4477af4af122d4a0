package io.headwater.mongodb;

import static java.util.Objects.requireNonNull;

import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.position.MongoStartPosition;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.mongodb.snapshot.MongoSnapshotReader;
import io.headwater.mongodb.stream.EventCursor;
import io.headwater.mongodb.stream.MongoEventReader;
import io.headwater.mongodb.stream.MongoFeed;
import io.headwater.mongodb.stream.Oplog;
import io.headwater.mongodb.stream.SlowScan;
import io.headwater.spi.Chunk;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.ExpiringPositions;
import io.headwater.spi.optional.RowLookup;
import io.headwater.spi.optional.SplitHandover;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.bson.BsonTimestamp;

/** One change stream and the snapshots of its collections. */
final class MongoSplitSource implements SplitSource, SplitHandover, RowLookup, ExpiringPositions {
    private static final int SAMPLE_BYTES = 4 << 20;
    private static final long SNAPSHOT_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final MongoConnection connection;
    private final MongoSplitId splitId;
    private final Set<Feed> openFeeds;
    private final Oplog oplog;
    private final MongoSnapshotReader snapshotReader;
    private final SlowScan slowScan = new SlowScan();
    private volatile long lastChunkNanos = System.nanoTime() - SNAPSHOT_PAUSE_NANOS;

    MongoSplitSource(MongoConnection connection, MongoSplitId splitId, Set<Feed> openFeeds) {
        this.connection = connection;
        this.splitId = splitId;
        this.openFeeds = openFeeds;
        this.oplog = new Oplog(connection);
        this.snapshotReader = new MongoSnapshotReader(connection);
    }

    @Override
    public MongoPosition start(Start start) {
        return positionOf(start).in(splitId);
    }

    private MongoPosition positionOf(Start start) {
        if (start instanceof Start.Pasted token) {
            return MongoStartPosition.parse(token.text());
        }
        if (start instanceof Start.Time time) {
            return MongoPosition.from(
                    new BsonTimestamp(Math.max(1, time.instant().getEpochSecond()) << 32));
        }
        if (start instanceof Start.Earliest) {
            return MongoPosition.from(oplog.earliest());
        }
        return MongoPosition.from(new BsonTimestamp(connection.now().getValue() + 1));
    }

    @Override
    public List<String> predecessors() {
        return splitId.predecessors();
    }

    @Override
    public Optional<Function<Table, List<Share>>> shares(Map<String, String> positions) {
        List<MongoSplitId> former = List.copyOf(parse(positions).keySet());
        MongoSplitId latest = former.get(0);
        if (latest.id().equals(splitId.id()) && !latest.equals(splitId)) {
            throw SourceException.fatal("The offsets of these " + splitId.count() + " splits divide " + latest.divided()
                    + ". To divide another collection, change the number in " + MongoConfig.SPLITS + " too.");
        }
        return splitId.divided() == null && former.stream().allMatch(owner -> owner.divided() == null)
                ? Optional.empty()
                : Optional.of(new BucketShares(splitId, former)::of);
    }

    /** Keeps the order. A position that a user wrote may not name its divided collection. */
    private Map<MongoSplitId, MongoPosition> parse(Map<String, String> positions) {
        Map<MongoSplitId, MongoPosition> parsed = new LinkedHashMap<>();
        positions.forEach((id, text) -> {
            MongoPosition position = MongoPosition.parse(text);
            parsed.put(MongoSplitId.parse(id).dividing(position.divided()).dividing(splitId.divided()), position);
        });
        return parsed;
    }

    @Override
    public Position inherit(Map<String, String> positions) {
        Start start = connection.settings.shared.start();
        return MongoPosition.inherited(
                splitId,
                parse(positions),
                () -> start instanceof Start.Snapshot || start instanceof Start.Now ? null : start(start));
    }

    @Override
    public Feed openFeed(String position) {
        // A replica set can become a shard after its connector was validated.
        connection.transactionsProblem().ifPresent(problem -> {
            throw SourceException.fatal(problem.message());
        });
        MongoPosition from = MongoPosition.parse(position).in(splitId);
        BooleanSupplier snapshotting = () -> System.nanoTime() - lastChunkNanos < SNAPSHOT_PAUSE_NANOS;
        Feed feed = new MongoFeed(
                new EventCursor(connection, splitId, from, snapshotting, slowScan),
                new MongoEventReader(connection, splitId),
                from,
                openFeeds::remove);
        openFeeds.add(feed);
        return feed;
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return snapshotReader.read(table, IdRange.ALL, rows, SAMPLE_BYTES).rows().stream()
                .map(row -> requireNonNull(row.change().after()))
                .toList();
    }

    @Override
    public SnapshotPlan plan(Table table, int ranges) {
        lastChunkNanos = System.nanoTime();
        SnapshotPlan whole = snapshotReader.plan(table, ranges);
        return splitId.divides(table)
                ? new SnapshotPlan(
                        whole.ranges().stream()
                                .map(range -> owned(table, range).text())
                                .toList(),
                        whole.expectedRows() / splitId.count(),
                        whole.skipped())
                : whole;
    }

    private IdRange owned(Table table, String range) {
        return IdRange.parse(range).within(splitId.divides(table) ? splitId.bucketsOf(table) : Buckets.ALL);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        lastChunkNanos = System.nanoTime();
        return snapshotReader.read(table, owned(table, range), maxRows, maxBytes);
    }

    @Override
    public List<Change> readAgain(Table table, List<Change> rows) {
        return snapshotReader.readAgain(table, rows);
    }

    @Override
    public Optional<Duration> headroom(String position) {
        return oplog.headroom(MongoPosition.parse(position));
    }
}
