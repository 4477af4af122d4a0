package io.headwater.mongodb;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.config.Start;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.Value;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.bson.BsonTimestamp;

/** One change stream and the snapshots of its collections. */
final class StreamSource implements SplitSource {
    private static final int SAMPLE_BYTES = 4 << 20;
    private static final long COPY_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Server server;
    private final StreamShare share;
    private final Set<Feed> openFeeds;
    private final Oplog oplog;
    private final CollectionScan scan;
    private volatile long lastChunkNanos = System.nanoTime() - COPY_PAUSE_NANOS;

    StreamSource(Server server, StreamShare share, Set<Feed> openFeeds) {
        this.server = server;
        this.share = share;
        this.openFeeds = openFeeds;
        this.oplog = new Oplog(server);
        this.scan = new CollectionScan(server);
    }

    @Override
    public StreamPosition start(Start start) {
        if (start instanceof Start.Token token) {
            return PastedPosition.parse(token.text());
        }
        if (start instanceof Start.Time time) {
            return StreamPosition.from(
                    new BsonTimestamp(Math.max(1, time.instant().getEpochSecond()) << 32));
        }
        if (start instanceof Start.Earliest) {
            return StreamPosition.from(oplog.earliest());
        }
        return StreamPosition.from(new BsonTimestamp(server.now().getValue() + 1));
    }

    @Override
    public Position inherit(Map<String, String> positions) {
        Map<StreamShare, StreamPosition> former = new HashMap<>();
        positions.forEach((id, text) -> former.put(StreamShare.parse(id), StreamPosition.parse(text)));
        Start start = server.settings.shared.start();
        return StreamPosition.inherited(
                share,
                former,
                () -> start instanceof Start.Snapshot || start instanceof Start.Now ? null : start(start));
    }

    @Override
    public Feed follow(String position) {
        StreamPosition from = StreamPosition.parse(position);
        BooleanSupplier copying = () -> System.nanoTime() - lastChunkNanos < COPY_PAUSE_NANOS;
        Feed feed = new ChangeStream(
                new EventCursor(server, share, from, copying), new EventReader(server, share), from, openFeeds::remove);
        openFeeds.add(feed);
        return feed;
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return scan.read(table, IdRange.ALL, rows, SAMPLE_BYTES).rows().stream()
                .map(row -> requireNonNull(row.change().after()))
                .toList();
    }

    @Override
    public CopyPlan plan(Table table, int ranges) {
        lastChunkNanos = System.nanoTime();
        return scan.plan(table, ranges);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        lastChunkNanos = System.nanoTime();
        return scan.read(table, IdRange.parse(range), maxRows, maxBytes);
    }

    @Override
    public List<Change> readAgain(Table table, List<Change> rows, String position) {
        return scan.readAgain(table, rows);
    }

    @Override
    public Optional<Duration> headroom(String position) {
        return oplog.headroom(StreamPosition.parse(position));
    }
}
