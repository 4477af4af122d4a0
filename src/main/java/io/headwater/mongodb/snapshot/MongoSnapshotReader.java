package io.headwater.mongodb.snapshot;

import static java.util.Objects.requireNonNull;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoIterable;
import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.layout.ServerEvent;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.stream.MongoFeed;
import io.headwater.mongodb.stream.PipelineTrial;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.LegacyUuids;
import io.headwater.mongodb.value.SliceBuilder;
import io.headwater.spi.Chunk;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads a collection in the order of its {@code _id} index. */
public final class MongoSnapshotReader {
    private static final List<@Nullable Object> NO_ORDINAL = Collections.singletonList(null);
    private static final List<@Nullable String> MAX_KEY_ID = idParts(requireNonNull(IdRange.MAX_KEY.from()));
    private static final List<BsonDocument> SIZE_OF_FIRST_DOCUMENTS = List.of(
            BsonDocument.parse("{$limit: 16}"),
            BsonDocument.parse("{$group: {_id: null, bytes: {$avg: {$bsonSize: '$$ROOT'}}}}"));

    /** Bounds the scan for a chunk of a few buckets. */
    private static final int MOST_KEYS_SCANNED = 200_000;

    /** Finding a range's bound costs the server about as much as a few hundred rows, and the range ends in a short chunk. */
    private static final int LEAST_CHUNKS_IN_RANGE = 4;

    /** @param rest what is left of the range, or null if it has ended */
    private record Rows(List<Chunk.Row> rows, @Nullable Position rest) {
        static Rows endingWithLast(List<Chunk.Row> rows) {
            return new Rows(rows, rows.get(rows.size() - 1).rest());
        }

        Rows first(int most) {
            return rows.size() <= most ? this : endingWithLast(rows.subList(0, most));
        }
    }

    private final MongoConnection connection;
    private final MongoLookup lookup;
    private final FilterIndexes indexes;
    private final Map<Table, Integer> documentBytes = new ConcurrentHashMap<>();

    public MongoSnapshotReader(MongoConnection connection) {
        this.connection = connection;
        this.lookup = new MongoLookup(connection);
        this.indexes = new FilterIndexes(connection);
    }

    public SnapshotPlan plan(Table table, int ranges) {
        return connection.views.unlessView(
                table,
                () -> planRanges(table, ranges),
                () -> new SnapshotPlan(
                        List.of(),
                        0,
                        "The snapshot of " + table
                                + " is left out, because that name has become a view or a time series."));
    }

    private SnapshotPlan planRanges(Table table, int ranges) {
        connection.forgetShardKey(table);
        lookup.forget(table);
        indexes.forget(table);
        documentBytes.remove(table);
        long rows = connection.estimatedRows(table);
        if (rows > 0 && new PipelineTrial(connection).dropsAllRows(table)) {
            return new SnapshotPlan(
                    List.of(),
                    rows,
                    "The snapshot of " + table + " is empty, because no row can pass a $match of mongodb.pipeline:"
                            + " rows are shaped as inserts, with only operationType, ns, documentKey and fullDocument. To get them, put"
                            + " that condition in an $or with {operationType: 'insert'}, and add a new tag to snapshot.again.");
        }
        if (indexes.query(table, connection.settings.shared.rowsPerRead()).isPresent()) {
            return new SnapshotPlan(List.of(IdRange.ALL.text()), rows);
        }
        int parts =
                (int) Math.min(ranges, rows / LEAST_CHUNKS_IN_RANGE / connection.settings.shared.snapshotChunkRows());
        List<String> planned = new ArrayList<>();
        BsonSlice from = null;
        // A sample is cheap only while it is under a twentieth of the collection. The server orders the bounds, by the
        // collection's collation.
        if (parts > 1 && rows > 100) {
            List<Document> buckets = List.of(
                    new Document("$sample", new Document("size", Math.min(parts * 32L, rows / 25))),
                    new Document("$bucketAuto", new Document("groupBy", "$_id").append("buckets", parts)),
                    new Document("$skip", 1));
            for (RawBsonDocument bucket :
                    connection.collection(table).aggregate(buckets).into(new ArrayList<>())) {
                BsonSlice bound = BsonSlice.of(bucket).require("_id").require("min");
                planned.add(new IdRange(from, bound, List.of()).text());
                from = bound;
            }
        }
        planned.add(new IdRange(from, null, List.of()).text());
        return new SnapshotPlan(planned, rows);
    }

    public Chunk read(Table table, IdRange range, int maxRows, int maxBytes) {
        // A lookup may have given the stream a state newer than its position, so only a read at the present time is
        // certain to be new enough.
        try (ClientSession session = connection.sessionAfter(connection.now())) {
            Supplier<Optional<Rows>> query = () -> Optional.of(rows(session, table, range, maxRows, maxBytes));
            Optional<Rows> read = isOneScan(range) && range.hasIndexBounds()
                    ? connection.views.unlessRefusedAsView(table, query, Optional::empty)
                    : connection.views.unlessView(table, query, Optional::empty);
            BsonTimestamp readAt = session.getOperationTime();
            if (read.isEmpty()) {
                // This is no end of the rows: before the stream gets here, the collection's drop cancels the snapshot.
                return new Chunk(List.of(), null, reaching(connection.now(), false));
            }
            boolean sharded = connection.isSharded();
            Predicate<Position> reached = reaching(readAt, sharded);
            if (sharded && connection.settings.hidesFieldsByTable()) {
                // The rows may be of a collection that was renamed, and whose rules the stream has yet to bring along.
                reached = reached.and(reaching(connection.uuids.namedBy(table), false));
            }
            return new Chunk(read.get().rows(), read.get().rest(), reached);
        }
    }

    /** See {@link MongoFeed.MongoBatchEnd#hasReached}. */
    private static Predicate<Position> reaching(BsonTimestamp time, boolean quietIsEnough) {
        return end -> end instanceof MongoFeed.MongoBatchEnd stream && stream.hasReached(time, quietIsEnough);
    }

    /**
     * A reconciliation asks with the deletes that it is about to send, and needs only the keys of the rows that exist.
     * Just those are held, since nothing else bounds the size of such rows.
     */
    public List<Change> readAgain(Table table, List<Change> rows) {
        boolean keysOnly = rows.stream().allMatch(row -> row.operation() == Operation.DELETE);
        UnaryOperator<BsonSlice> kept = keysOnly ? keyFieldsOf(table) : UnaryOperator.identity();
        try (ClientSession session = connection.sessionAfter(connection.now())) {
            Map<Identity, BsonSlice> found = connection.views.unlessView(
                    table,
                    () -> lookup.forRows(session, table, keys(rows.stream()), false, kept, Long.MAX_VALUE)
                            .documents(),
                    Map::of);
            return rows.stream().flatMap(row -> refreshed(row, found).stream()).toList();
        }
    }

    private UnaryOperator<BsonSlice> keyFieldsOf(Table table) {
        Set<String> names = new HashSet<>(Set.of("_id"));
        connection
                .shardKey(table)
                .forEach(path -> names.add(DocumentKey.steps(path).get(0)));
        connection.settings.records.keyFields(table).forEach(path -> names.add(path.get(0)));
        return document -> SliceBuilder.only(document, names);
    }

    private boolean isOneScan(IdRange range) {
        return connection.settings.pipeline.isEmpty() && range.buckets().equals(Buckets.ALL);
    }

    private Rows rows(ClientSession session, Table table, IdRange range, int maxRows, int maxBytes) {
        if (isOneScan(range)) {
            // The engine's limit follows the size of the rows that it has seen, which says nothing before the first
            // chunk.
            int batch = range.sent().isEmpty() ? fitting(table, maxBytes) : Integer.MAX_VALUE;
            RangeQueries queries = new RangeQueries(connection, session, table);
            return scan(
                    table,
                    range,
                    maxRows,
                    maxBytes,
                    limit -> queries.documents(range, limit).batchSize(Math.min(limit, batch)));
        }
        int most = Math.min(connection.settings.shared.rowsPerRead(), fitting(table, maxBytes));
        Rows passed = throughPipeline(session, table, range, Math.min(maxRows, most), most, maxBytes);
        // The engine's chunks stay short until one has rows, which under a filter may take most of the collection.
        return passed.rows().isEmpty() && passed.rest() != null && maxRows < most
                ? throughPipeline(session, table, IdRange.parse(passed.rest().text()), most, most, maxBytes)
                        .first(maxRows)
                : passed;
    }

    /** @param query gives the range's first documents, up to a number */
    private Rows scan(
            Table table, IdRange range, int maxRows, int maxBytes, IntFunction<MongoIterable<BsonSlice>> query) {
        List<Chunk.Row> rows = new ArrayList<>();
        List<String> shardKey = connection.shardKey(table);
        Origin origin = origin(table, System.currentTimeMillis());
        List<@Nullable String> lastId = range.from() == null ? List.of() : idParts(range.from());
        List<String> sent = range.sent();
        int limit = maxRows + sent.size();
        Position rest = null;
        int seen = 0;
        long bytes = 0;
        try (MongoCursor<BsonSlice> cursor = query.apply(limit).cursor()) {
            for (; bytes < maxBytes && cursor.hasNext(); seen++) {
                BsonSlice document = cursor.next();
                DocumentKey key = DocumentKey.ofDocument(document, shardKey);
                Identity identity = key.identity();
                List<@Nullable String> id = identity.parts().subList(0, 2);
                String shard = Objects.requireNonNullElse(identity.parts().get(2), "");
                if (!id.equals(lastId)) {
                    sent = List.of(shard);
                } else if (sent.contains(shard)) {
                    continue;
                } else {
                    sent = Stream.concat(sent.stream(), Stream.of(shard)).toList();
                }
                lastId = id;
                List<String> done = sent;
                // A copy of the id, so that an offset on its way to Kafka does not keep the document in memory.
                BsonSlice at = key.id().copy();
                rest = () -> new IdRange(at, range.to(), done, range.buckets()).text();
                if (range.buckets().has(at)) {
                    rows.add(new Chunk.Row(row(table, key, identity, document, origin), rest));
                    bytes += document.size();
                }
            }
        }
        boolean ended = seen < limit && bytes < maxBytes;
        if (!ended) {
            return new Rows(rows, requireNonNull(rest));
        }
        boolean sawMaxKey = lastId.equals(MAX_KEY_ID);
        return new Rows(
                rows,
                range.from() != null && range.to() == null && !sawMaxKey
                        ? IdRange.MAX_KEY.within(range.buckets())
                        : null);
    }

    /** About how many documents make so many bytes. The server limits a reply by their number, or else only at 16 MB. */
    private int fitting(Table table, int maxBytes) {
        Integer bytes = documentBytes.computeIfAbsent(
                table,
                first -> connection
                        .collection(table)
                        .aggregate(SIZE_OF_FIRST_DOCUMENTS)
                        .map(size -> size.getNumber("bytes").intValue())
                        .first());
        return bytes == null ? Integer.MAX_VALUE : 1 + maxBytes / bytes;
    }

    /**
     * An aggregation takes no index bounds, so a scan finds keys for it. Likewise for some buckets of a collection:
     * every split scans the {@code _id} index, and only the owner reads a document.
     *
     * @param usualKeys how many a chunk has once the snapshot is under way
     */
    private Rows throughPipeline(
            ClientSession session, Table table, IdRange range, int keys, int usualKeys, int maxBytes) {
        RangeQueries queries = new RangeQueries(connection, session, table);
        Optional<BsonDocument> indexed = indexes.query(table, usualKeys);
        boolean whole = range.buckets().equals(Buckets.ALL);
        long amongOthers =
                (long) keys * Buckets.COUNT / Math.max(1, range.buckets().size());
        Rows scanned = scan(
                table,
                range,
                whole ? keys : (int) Math.min(amongOthers, MOST_KEYS_SCANNED),
                maxBytes,
                limit -> indexed.map(query -> queries.keys(range, limit, query))
                        .orElseGet(() -> queries.keys(range, limit)));
        return fetch(session, table, whole ? scanned : scanned.first(keys), whole && indexed.isEmpty(), maxBytes);
    }

    /** Runs the pipeline on the keys' documents; or on the first of them, if they turn out much too large. */
    private Rows fetch(ClientSession session, Table table, Rows scanned, boolean adjacent, int maxBytes) {
        List<Chunk.Row> rows = scanned.rows();
        long allowance = rows.size() == 1 ? Long.MAX_VALUE : 2L * maxBytes;
        MongoLookup.Found found = lookup.forRows(
                session,
                table,
                keys(rows.stream().map(Chunk.Row::change)),
                adjacent,
                UnaryOperator.identity(),
                allowance);
        if (found.bytes() > allowance) {
            return fetch(session, table, scanned.first(Math.max(1, rows.size() / 4)), adjacent, maxBytes);
        }
        List<Chunk.Row> passed = rows.stream()
                .flatMap(row ->
                        refreshed(row.change(), found.documents())
                                .map(change -> new Chunk.Row(change, row.rest()))
                                .stream())
                .toList();
        return new Rows(passed, scanned.rest());
    }

    private static List<DocumentKey> keys(Stream<Change> rows) {
        return rows.map(row -> (DocumentKey) row.identityFields()).toList();
    }

    /** The key is taken from the new document, so that it does not keep the old one in memory. */
    private Optional<Change> refreshed(Change row, Map<Identity, BsonSlice> found) {
        return Optional.ofNullable(found.get(row.identity()))
                .map(document -> row(
                        row.table(),
                        DocumentKey.ofDocument(
                                document,
                                ((DocumentKey) row.identityFields()).shard().keySet()),
                        row.identity(),
                        document,
                        origin(row.table(), row.origin().commitMillis())));
    }

    private Origin origin(Table table, long readMillis) {
        return new Origin(readMillis, null, NO_ORDINAL, new ServerEvent(null, connection.shardKeyPattern(table)));
    }

    private static List<@Nullable String> idParts(BsonSlice id) {
        return new DocumentKey(id, Map.of()).identity().parts().subList(0, 2);
    }

    private Change row(Table table, DocumentKey key, Identity identity, BsonSlice document, Origin origin) {
        LegacyUuids uuids = connection.settings.legacyUuids;
        return new Change(
                table,
                Operation.READ,
                identity,
                key.shownWith(uuids),
                null,
                uuids.convert(document),
                null,
                origin,
                document.size());
    }
}
