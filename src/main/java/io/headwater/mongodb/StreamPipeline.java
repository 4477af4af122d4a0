package io.headwater.mongodb;

import com.mongodb.client.ChangeStreamIterable;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.Document;

/** What a change stream asks of the server. */
final class StreamPipeline {
    private static final List<String> STRUCTURAL =
            List.of("create", "modify", "drop", "shardCollection", "reshardCollection", "refineCollectionShardKey");

    private StreamPipeline() {}

    /** Watches the collection, the database or the deployment, whichever is the least that holds all that is included. */
    static ChangeStreamIterable<?> watch(Server server, List<BsonDocument> stages) {
        String database = server.settings.namespaces.onlyDatabase();
        Table only = server.settings.namespaces.onlyTable();
        if (database == null) {
            return server.client.watch(stages);
        }
        if (only == null) {
            return server.client.getDatabase(database).watch(stages);
        }
        if (!server.isView(only)) {
            return server.collection(only).watch(stages);
        }
        // A view cannot be watched. Its database can, and has the changes from when the name was a collection's.
        List<Document> named = List.of(
                new Document("ns.coll", only.name()),
                new Document("to.coll", only.name()),
                new Document("operationType", "invalidate"));
        List<BsonDocument> narrowed = new ArrayList<>(stages);
        narrowed.add(0, new Document("$match", new Document("$or", named)).toBsonDocument());
        return server.client.getDatabase(database).watch(narrowed);
    }

    static List<BsonDocument> stages(Server server, StreamShare share) {
        Document name = new Document("$concat", List.of("$ns.db", ".", "$ns.coll"));
        Document captured = new Document("operationType", new Document("$in", operations(server)))
                .append(
                        "$expr",
                        new Document(
                                "$and", List.of(server.settings.namespaces.expression(name), share.expression(name))));
        // A rename matters by either of its names, and is rare enough to be judged here.
        Document always = new Document("operationType", new Document("$in", List.of("rename", "invalidate")));
        List<BsonDocument> stages = new ArrayList<>();
        stages.add(new Document("$match", new Document("$or", List.of(captured, always))).toBsonDocument());
        stages.addAll(server.settings.pipeline.forStream());
        List<String> dropped = new ArrayList<>();
        server.droppedPaths()
                .forEach(path -> dropped.addAll(List.of("fullDocument." + path, "fullDocumentBeforeChange." + path)));
        // Only changed paths and shard keys are read from these, and they could outgrow what the server can split.
        if (!server.settings.sendsChanges() && !server.isSharded()) {
            dropped.addAll(List.of("updateDescription.updatedFields", "updateDescription.disambiguatedPaths"));
        }
        if (!dropped.isEmpty()) {
            stages.add(new Document("$unset", dropped).toBsonDocument());
        }
        stages.add(new BsonDocument("$changeStreamSplitLargeEvent", new BsonDocument()));
        return stages;
    }

    private static List<String> operations(Server server) {
        Set<Operation> wanted = server.settings.shared.operations();
        List<String> types = new ArrayList<>(STRUCTURAL);
        if (wanted.contains(Operation.CREATE)) {
            types.add("insert");
        }
        // An update of a shard key is a delete and a create.
        if (wanted.contains(Operation.UPDATE) || server.isSharded()) {
            types.addAll(List.of("update", "replace"));
        }
        if (wanted.contains(Operation.DELETE)) {
            types.add("delete");
        }
        return types;
    }
}
