package io.headwater.mongodb.client;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCursor;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.mongodb.config.UserPipeline;
import io.headwater.mongodb.value.BsonKeyText;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Fetches documents by their keys, through the user's pipeline. A query without a collection UUID must run under {@link
 * Views}, since the name may have become a view's.
 */
public final class MongoLookup {
    /** The documents found. {@code bytes} is {@link Long#MAX_VALUE} if they were too large, and the search was given up. */
    public record Found(Map<Identity, BsonSlice> documents, long bytes) {}

    private static final int MOST_ID_BYTES = 1 << 20;

    /** What an array adds to each value: its type and its index. */
    private static final int ELEMENT_BYTES = 8;

    private final MongoConnection connection;

    public MongoLookup(MongoConnection connection) {
        this.connection = connection;
    }

    /** Fetches documents. {@code uuid} is what the collection's UUID must still be, or null for whatever has its name */
    public Found forUpdates(
            ClientSession session, Table table, @Nullable BsonValue uuid, List<DocumentKey> keys, long allowance) {
        return find(session, table, uuid, keys, "update", connection.settings.pipeline.forLookups(), allowance);
    }

    public Found forRows(ClientSession session, Table table, List<DocumentKey> keys, long allowance) {
        return find(session, table, null, keys, "insert", connection.settings.pipeline.forRows(), allowance);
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

    private Found find(
            ClientSession session,
            Table table,
            @Nullable BsonValue uuid,
            List<DocumentKey> keys,
            String operation,
            List<BsonDocument> stages,
            long allowance) {
        Collection<String> shardKey = shardKey(table, keys);
        List<BsonDocument> shaping = new ArrayList<>();
        if (!stages.isEmpty()) {
            shaping.add(asEvent(table, operation, shardKey));
            shaping.addAll(stages);
            shaping.add(new BsonDocument("$replaceWith", new BsonString("$fullDocument")));
        }
        if (!connection.droppedPaths().isEmpty()) {
            shaping.add(new Document("$unset", connection.droppedPaths()).toBsonDocument());
        }
        Map<Identity, BsonSlice> documents = new HashMap<>();
        long[] bytes = {0};
        Predicate<BsonSlice> takes = document -> {
            documents.put(DocumentKey.ofDocument(document, shardKey).identity(), document);
            bytes[0] += document.size();
            return bytes[0] <= allowance;
        };
        for (List<BsonSlice> ids : idGroups(keys)) {
            BsonSlice filter = SliceBuilder.document("_id", SliceBuilder.document("$in", SliceBuilder.array(ids)));
            List<BsonDocument> pipeline = new ArrayList<>(
                    List.of(SliceBuilder.document("$match", filter).raw()));
            pipeline.addAll(shaping);
            boolean complete = uuid == null
                    ? run(session, table, pipeline, ids.size(), takes)
                    : new PinnedQuery(connection.client, table, uuid).run(session, pipeline, ids.size(), takes);
            if (!complete) {
                return new Found(Map.of(), Long.MAX_VALUE);
            }
        }
        return new Found(documents, bytes[0]);
    }

    private boolean run(
            ClientSession session, Table table, List<BsonDocument> pipeline, int expected, Predicate<BsonSlice> takes) {
        try (MongoCursor<RawBsonDocument> cursor = connection
                .collection(table)
                .aggregate(session, pipeline)
                .batchSize(expected + 1)
                .cursor()) {
            while (cursor.hasNext()) {
                if (!takes.test(BsonSlice.of(cursor.next()))) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Each id once, in groups that fit a command. */
    private static List<List<BsonSlice>> idGroups(List<DocumentKey> keys) {
        List<List<BsonSlice>> groups = new ArrayList<>();
        Set<BsonKeyText> seen = new HashSet<>();
        long room = 0;
        for (DocumentKey key : keys) {
            if (seen.add(BsonKeyText.of(key.id()))) {
                room -= key.id().size() + ELEMENT_BYTES;
                if (room < 0) {
                    groups.add(new ArrayList<>());
                    room = (long) MOST_ID_BYTES - key.id().size();
                }
                groups.get(groups.size() - 1).add(key.id());
            }
        }
        return groups;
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
