package io.headwater.mongodb.stream;

import com.mongodb.client.ChangeStreamIterable;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.position.MongoSplitId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.Document;

/** What a change stream asks of the server. */
public final class StreamPipeline {
    private static final List<String> STRUCTURAL =
            List.of("create", "modify", "drop", "shardCollection", "reshardCollection", "refineCollectionShardKey");

    private StreamPipeline() {}

    /**
     * Watches the narrowest scope that covers all included collections: one collection, one database or the deployment.
     */
    public static ChangeStreamIterable<?> watch(MongoConnection connection, List<BsonDocument> stages) {
        String database = connection.settings.namespaces.onlyDatabase();
        Table only = connection.settings.namespaces.onlyTable();
        if (database == null) {
            return connection.client.watch(stages);
        }
        if (only == null) {
            return connection.client.getDatabase(database).watch(stages);
        }
        if (!connection.isView(only)) {
            return connection.collection(only).watch(stages);
        }
        // A view cannot be watched. Its database can, and has the changes from when the name was a collection's.
        List<Document> named = List.of(
                new Document("ns.coll", only.name()),
                new Document("to.coll", only.name()),
                new Document("operationType", "invalidate"));
        List<BsonDocument> narrowed = new ArrayList<>(stages);
        narrowed.add(0, new Document("$match", new Document("$or", named)).toBsonDocument());
        return connection.client.getDatabase(database).watch(narrowed);
    }

    /** @param collated see {@link Collations} */
    static List<BsonDocument> stages(MongoConnection connection, MongoSplitId splitId, boolean collated) {
        Document name = new Document("$concat", List.of("$ns.db", ".", "$ns.coll"));
        Document captured = new Document("operationType", new Document("$in", operations(connection)))
                .append(
                        "$expr",
                        new Document(
                                "$and",
                                List.of(connection.settings.namespaces.expression(name), splitId.expression(name))));
        // A rename matters if either of its names is captured. It is rare, so the connector filters it instead of the
        // server.
        Document always = new Document("operationType", new Document("$in", List.of("rename", "invalidate")));
        List<BsonDocument> stages = new ArrayList<>();
        stages.add(new Document("$match", new Document("$or", List.of(captured, always))).toBsonDocument());
        stages.addAll(connection.settings.pipeline.forStream(collated));
        List<String> dropped = new ArrayList<>();
        connection
                .droppedPaths()
                .forEach(path -> dropped.addAll(List.of("fullDocument." + path, "fullDocumentBeforeChange." + path)));
        // Only changed paths and shard keys are read from these, and they could outgrow what the server can split.
        if (!connection.settings.readsChangedPaths() && !connection.isSharded()) {
            dropped.addAll(List.of("updateDescription.updatedFields", "updateDescription.disambiguatedPaths"));
        }
        if (!dropped.isEmpty()) {
            stages.add(new Document("$unset", dropped).toBsonDocument());
        }
        stages.addAll(connection.splitStage.ifSupported(trial -> watch(connection, trial)));
        return stages;
    }

    private static List<String> operations(MongoConnection connection) {
        Set<Operation> wanted = connection.settings.shared.operations();
        List<String> types = new ArrayList<>(STRUCTURAL);
        if (wanted.contains(Operation.CREATE)) {
            types.add("insert");
        }
        // An update of a shard key is a delete and a create, and one that leaves a view is a delete.
        if (wanted.contains(Operation.UPDATE)
                || connection.isSharded()
                || (wanted.contains(Operation.DELETE) && connection.settings.pipeline.isView())) {
            types.addAll(List.of("update", "replace"));
        }
        if (wanted.contains(Operation.DELETE)) {
            types.add("delete");
        }
        return types;
    }
}
