package io.headwater.mongodb.client;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCursor;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.mongodb.client.PinnedQuery.Outcome;
import io.headwater.mongodb.config.UserPipeline;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * Fetches documents by their keys, through the user's pipeline. A query without a collection UUID must run under {@link
 * Views}, since the name may have become a view's.
 */
public final class MongoLookup {
    /**
     * The documents of a lookup.
     *
     * @param bytes {@link Long#MAX_VALUE} if the documents were too large, and the search was given up
     * @param otherCollection whether nothing was found because the name no longer has the collection's UUID
     */
    public record Found(Map<Identity, BsonSlice> documents, long bytes, boolean otherCollection) {}

    private final MongoConnection connection;
    private final Map<Table, IdQuery> idQueries = new ConcurrentHashMap<>();

    public MongoLookup(MongoConnection connection) {
        this.connection = connection;
    }

    /** Finds updated documents in the collection with this UUID, or if that is null, in whatever has the name. */
    public Found forUpdates(
            ClientSession session, Table table, @Nullable BsonValue uuid, List<DocumentKey> keys, long allowance) {
        Collection<String> shardKey = shardKey(table, keys);
        List<BsonDocument> shaping = shaping(table, "update", shardKey, connection.settings.pipeline.forLookups());
        // An _id can recur across shards. Only one key's document is sure to fit a reply.
        boolean oneForEachId = shardKey.isEmpty() || keys.size() == 1;
        if (oneForEachId) {
            shardKey.forEach(
                    path -> shaping.add(0, matching(path, keys.get(0).shard().get(path))));
        }
        Results results = new Results(shardKey, UnaryOperator.identity(), allowance);
        return find(
                keys,
                idQuery(table, keys),
                shaping,
                results,
                (pipeline, ids) -> uuid == null
                        ? run(session, table, pipeline, ids, results)
                        : new PinnedQuery(connection.client, table, uuid)
                                .run(session, pipeline, oneForEachId ? ids : Integer.MAX_VALUE - 1, results));
    }

    /**
     * Finds rows under the collection's present shard key, so a key that a former one made finds nothing.
     *
     * @param adjacent whether the collection has no other ids between these
     * @param kept what to hold of each document
     */
    public Found forRows(
            ClientSession session,
            Table table,
            List<DocumentKey> keys,
            boolean adjacent,
            UnaryOperator<BsonSlice> kept,
            long allowance) {
        Collection<String> shardKey = shardKey(table, List.of());
        Results results = new Results(shardKey, kept, allowance);
        return find(
                keys,
                adjacent ? IdQuery.LIST : idQuery(table, keys),
                shaping(table, "insert", shardKey, connection.settings.pipeline.forRows()),
                results,
                (pipeline, ids) -> run(session, table, pipeline, ids, results));
    }

    /** Called when another collection may have the name. */
    public void forget(Table table) {
        idQueries.remove(table);
    }

    private IdQuery idQuery(Table table, List<DocumentKey> keys) {
        return keys.size() < 2
                ? IdQuery.LIST
                : idQueries.computeIfAbsent(table, name -> IdQuery.suiting(new QueryPlans(connection.client, name)));
    }

    /** An event's key lacks the shard key's null fields, and the catalog lacks a collection that has been dropped. */
    public Collection<String> shardKey(Table table, List<DocumentKey> keys) {
        Set<String> paths = new TreeSet<>(connection.shardKey(table));
        keys.forEach(key -> paths.addAll(key.shard().keySet()));
        connection.settings.shardKeyProblem(table, paths).ifPresent(problem -> {
            throw SourceException.fatal(problem.message());
        });
        return paths;
    }

    private List<BsonDocument> shaping(
            Table table, String operation, Collection<String> shardKey, List<BsonDocument> stages) {
        List<BsonDocument> shaping = new ArrayList<>();
        if (!stages.isEmpty()) {
            shaping.add(asEvent(table, operation, shardKey));
            shaping.addAll(stages);
            shaping.add(new BsonDocument("$replaceWith", new BsonString("$fullDocument")));
        }
        if (!connection.droppedPaths().isEmpty()) {
            shaping.add(new Document("$unset", connection.droppedPaths()).toBsonDocument());
        }
        return shaping;
    }

    /** @param query runs a pipeline that asks for so many ids */
    private static Found find(
            List<DocumentKey> keys,
            IdQuery idQuery,
            List<BsonDocument> shaping,
            Results results,
            BiFunction<List<BsonDocument>, Integer, Outcome> query) {
        for (List<BsonSlice> ids : idQuery.groups(keys)) {
            List<BsonDocument> pipeline = new ArrayList<>(shaping);
            pipeline.add(0, match(idQuery.filter(ids)));
            Outcome outcome = query.apply(pipeline, ids.size());
            if (outcome != Outcome.COMPLETE) {
                return outcome == Outcome.TOO_LARGE
                        ? new Found(Map.of(), Long.MAX_VALUE, false)
                        : new Found(Map.of(), 0, true);
            }
        }
        return new Found(results.documents, results.bytes, false);
    }

    private static BsonDocument matching(String path, @Nullable BsonSlice value) {
        return value == null
                ? new BsonDocument("$match", new BsonDocument(path, BsonNull.VALUE))
                : match(SliceBuilder.document(path, SliceBuilder.document("$eq", value)));
    }

    private static BsonDocument match(BsonSlice filter) {
        return SliceBuilder.document("$match", filter).raw();
    }

    private Outcome run(
            ClientSession session, Table table, List<BsonDocument> pipeline, int expected, Results results) {
        try (MongoCursor<BsonSlice> cursor = connection
                .collection(table)
                .aggregate(session, pipeline, BsonSlice.class)
                .batchSize(expected + 1)
                .cursor()) {
            while (cursor.hasNext()) {
                if (!results.test(cursor.next())) {
                    return Outcome.TOO_LARGE;
                }
            }
            return Outcome.COMPLETE;
        }
    }

    /** Takes documents for as long as they keep to an allowance of bytes. */
    private static final class Results implements Predicate<BsonSlice> {
        private final Map<Identity, BsonSlice> documents = new HashMap<>();
        private final Collection<String> shardKey;
        private final UnaryOperator<BsonSlice> kept;
        private final long allowance;
        private long bytes;

        Results(Collection<String> shardKey, UnaryOperator<BsonSlice> kept, long allowance) {
            this.shardKey = shardKey;
            this.kept = kept;
            this.allowance = allowance;
        }

        @Override
        public boolean test(BsonSlice whole) {
            BsonSlice document = kept.apply(whole);
            documents.put(DocumentKey.ofDocument(whole, shardKey).identity(), document);
            bytes += document.size();
            return bytes <= allowance;
        }
    }

    public static BsonDocument asEvent(Table table, String operation, Collection<String> shardKey) {
        List<Document> key = Stream.concat(shardKey.stream(), Stream.of("_id"))
                .map(path -> new Document("k", new Document("$literal", path))
                        .append("v", new Document("$ifNull", Arrays.asList("$" + path, null))))
                .toList();
        Document namespace = new Document("db", table.database()).append("coll", table.name());
        return new Document(
                        "$replaceWith",
                        new Document("operationType", operation)
                                .append("ns", new Document("$literal", namespace))
                                .append("documentKey", new Document("$arrayToObject", List.of(key)))
                                .append(UserPipeline.HAS_AFTER, true)
                                .append("fullDocument", "$$ROOT"))
                .toBsonDocument();
    }
}
