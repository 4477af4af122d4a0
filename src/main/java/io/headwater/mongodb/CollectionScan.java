package io.headwater.mongodb;

import com.mongodb.ReadConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCursor;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Identity;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Origin;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.Table;
import io.headwater.mongodb.bson.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonMaxKey;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads a collection in the order of its {@code _id} index. */
final class CollectionScan {
    private static final Document ID_INDEX = new Document("_id", 1);
    private static final List<@Nullable Object> NO_ORDINAL = Collections.singletonList(null);
    private static final List<@Nullable String> MAX_KEY_ID = idParts(new BsonMaxKey());

    private final Server server;
    private final Lookup lookup;

    CollectionScan(Server server) {
        this.server = server;
        this.lookup = new Lookup(server);
    }

    CopyPlan plan(Table table, int ranges) {
        server.forgetShardKey(table);
        long rows = server.collection(table).withReadConcern(ReadConcern.LOCAL).estimatedDocumentCount();
        int parts = (int) Math.min(ranges, rows / server.settings.shared.snapshotChunkRows());
        List<String> planned = new ArrayList<>();
        BsonValue from = null;
        // A sample is cheap only while it is under a twentieth of the collection. The server orders the bounds, by the
        // collection's collation.
        if (parts > 1 && rows > 100) {
            List<Document> buckets = List.of(
                    new Document("$sample", new Document("size", Math.min(parts * 32L, rows / 25))),
                    new Document("$bucketAuto", new Document("groupBy", "$_id").append("buckets", parts)),
                    new Document("$skip", 1));
            for (RawBsonDocument bucket :
                    server.collection(table).aggregate(buckets).into(new ArrayList<>())) {
                BsonValue bound = Slice.of(bucket).require("_id").require("min").decode();
                planned.add(new IdRange(from, bound, List.of()).text());
                from = bound;
            }
        }
        planned.add(new IdRange(from, null, List.of()).text());
        return new CopyPlan(planned, rows);
    }

    Chunk read(Table table, IdRange range, int maxRows, int maxBytes) {
        // A lookup can have shown the stream a later state than its position, so only the present is surely new enough.
        try (ClientSession session = server.sessionAfter(server.now())) {
            List<Chunk.Row> rows = new ArrayList<>();
            Position rest = scan(session, table, range, maxRows, maxBytes, rows);
            List<Chunk.Row> passed =
                    server.settings.pipeline.isEmpty() || rows.isEmpty() ? rows : throughPipeline(session, table, rows);
            BsonTimestamp readAt = session.getOperationTime();
            boolean sharded = server.isSharded();
            return new Chunk(
                    passed, rest, end -> end instanceof ChangeStream.End stream && stream.hasReached(readAt, sharded));
        }
    }

    List<Change> readAgain(Table table, List<Change> rows) {
        try (ClientSession session = server.sessionAfter(server.now())) {
            Map<Identity, Slice> found = fetch(session, table, rows.stream());
            return rows.stream().flatMap(row -> refreshed(row, found).stream()).toList();
        }
    }

    /** Adds the range's next rows, and returns what is left of it. */
    private @Nullable Position scan(
            ClientSession session, Table table, IdRange range, int maxRows, int maxBytes, List<Chunk.Row> rows) {
        List<String> shardKey = server.shardKey(table);
        Origin origin = new Origin(System.currentTimeMillis(), null, NO_ORDINAL);
        List<@Nullable String> lastId = range.from() == null ? List.of() : idParts(range.from());
        List<String> sent = range.sent();
        int limit = maxRows + sent.size();
        int seen = 0;
        long bytes = 0;
        try (MongoCursor<RawBsonDocument> cursor =
                find(session, table, range).limit(limit).batchSize(limit).cursor()) {
            for (; bytes < maxBytes && cursor.hasNext(); seen++) {
                Slice document = Slice.of(cursor.next());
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
                Slice at = key.id().copy();
                rows.add(new Chunk.Row(
                        row(table, key, identity, document, origin),
                        () -> new IdRange(at.decode(), range.to(), done).text()));
                bytes += document.size();
            }
        }
        boolean ended = seen < limit && bytes < maxBytes;
        if (!ended) {
            return rows.get(rows.size() - 1).rest();
        }
        boolean sawMaxKey = lastId.equals(MAX_KEY_ID);
        return range.from() != null && range.to() == null && !sawMaxKey ? IdRange.MAX_KEY : null;
    }

    /** {@code $gt} would match only its operand's type. The index's own bounds know no such limit. */
    private FindIterable<RawBsonDocument> find(ClientSession session, Table table, IdRange range) {
        Document dropped = new Document();
        // The pipeline may need what is excluded.
        if (server.settings.pipeline.isEmpty()) {
            server.droppedPaths().forEach(path -> dropped.append(path, 0));
        }
        FindIterable<RawBsonDocument> find =
                server.collection(table).find(session).projection(dropped);
        if (range.from() instanceof BsonMaxKey last) {
            return find.filter(new BsonDocument("_id", last));
        }
        return find.hint(ID_INDEX)
                .sort(ID_INDEX)
                .min(range.from() == null ? null : new BsonDocument("_id", range.from()))
                .max(range.to() == null ? null : new BsonDocument("_id", range.to()));
    }

    /** An aggregation takes no index bounds, so it runs on the rows that the scan found. */
    private List<Chunk.Row> throughPipeline(ClientSession session, Table table, List<Chunk.Row> rows) {
        Map<Identity, Slice> found = fetch(session, table, rows.stream().map(Chunk.Row::change));
        return rows.stream()
                .flatMap(
                        row -> refreshed(row.change(), found).map(change -> new Chunk.Row(change, row.rest())).stream())
                .toList();
    }

    private Map<Identity, Slice> fetch(ClientSession session, Table table, Stream<Change> rows) {
        List<DocumentKey> keys =
                rows.map(row -> (DocumentKey) row.identityFields()).toList();
        return lookup.forRows(session, table, keys, Long.MAX_VALUE).documents();
    }

    private static Optional<Change> refreshed(Change row, Map<Identity, Slice> found) {
        return Optional.ofNullable(found.get(row.identity()))
                .map(document ->
                        row(row.table(), (DocumentKey) row.identityFields(), row.identity(), document, row.origin()));
    }

    private static List<@Nullable String> idParts(BsonValue id) {
        return DocumentKey.ofDocument(Slice.of(new BsonDocument("_id", id)), List.of())
                .identity()
                .parts()
                .subList(0, 2);
    }

    private static Change row(Table table, DocumentKey key, Identity identity, Slice document, Origin origin) {
        return new Change(table, Operation.READ, identity, key, null, document, null, origin, document.size());
    }
}
