package io.headwater.mongodb;

import static java.util.Objects.requireNonNull;

import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.mongodb.client.MongoConnection;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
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
        return IntStream.rangeClosed(1, MongoSplitId.MAX_STREAMS)
                .filter(count -> count != connection.settings.streams())
                .boxed()
                .flatMap(MongoSplitId::all)
                .map(MongoSplitId::id)
                .toList();
    }

    @Override
    public Position inherit(Map<String, String> positions) {
        Map<MongoSplitId, MongoPosition> former = new HashMap<>();
        positions.forEach((id, text) -> former.put(MongoSplitId.parse(id), MongoPosition.parse(text)));
        Start start = connection.settings.shared.start();
        return MongoPosition.inherited(
                splitId,
                former,
                () -> start instanceof Start.Snapshot || start instanceof Start.Now ? null : start(start));
    }

    @Override
    public Feed openFeed(String position) {
        ShardedTransactions.refuse(connection);
        MongoPosition from = MongoPosition.parse(position);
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
        return snapshotReader.plan(table, ranges);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        lastChunkNanos = System.nanoTime();
        return snapshotReader.read(table, IdRange.parse(range), maxRows, maxBytes);
    }

    @Override
    public List<Change> readAgain(Table table, List<Change> rows, String position) {
        return snapshotReader.readAgain(table, rows);
    }

    @Override
    public Optional<Duration> headroom(String position) {
        return oplog.headroom(MongoPosition.parse(position));
    }
}
