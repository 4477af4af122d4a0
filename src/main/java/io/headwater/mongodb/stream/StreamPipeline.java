package io.headwater.mongodb.stream;

import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.position.MongoSplitId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;

/** What a change stream asks of the server. */
public final class StreamPipeline {
    private static final List<String> STRUCTURAL =
            List.of("create", "modify", "drop", "shardCollection", "reshardCollection", "refineCollectionShardKey");

    /** A rename matters if either of its names is captured. It is rare, so the connector filters it instead of the server. */
    private static final List<String> ALWAYS = List.of("rename", "invalidate");

    private StreamPipeline() {}

    /**
     * Watches the narrowest scope that covers all included collections: one collection, one database or the deployment.
     */
    public static ChangeStream watch(MongoConnection connection, List<BsonDocument> stages) {
        String database = connection.settings.namespaces.onlyDatabase();
        Table only = connection.settings.namespaces.onlyTable();
        if (only == null) {
            return connection.watch(database, null, stages);
        }
        if (!connection.views.isView(only)) {
            return connection.watch(database, only.name(), stages);
        }
        // A view cannot be watched. Its database can, and has the changes from when the name was a collection's.
        List<BsonDocument> narrowed = new ArrayList<>(stages);
        narrowed.add(0, Aggregates.match(inScope(connection)).toBsonDocument());
        return connection.watch(database, null, narrowed);
    }

    /** The events of a wider stream that {@link #watch} shows too. */
    static Bson inScope(MongoConnection connection) {
        String database = connection.settings.namespaces.onlyDatabase();
        String collection = connection.settings.namespaces.onlyCollection();
        if (database == null) {
            return Filters.empty();
        }
        Function<String, Bson> names = field -> collection == null
                ? Filters.eq(field + ".db", database)
                : Filters.and(Filters.eq(field + ".db", database), Filters.eq(field + ".coll", collection));
        return Filters.or(names.apply("ns"), names.apply("to"), Filters.eq("operationType", "invalidate"));
    }

    /** The events in scope that a split reads. */
    static Bson captured(MongoConnection connection, MongoSplitId splitId) {
        Document name = new Document("$concat", List.of("$ns.db", ".", "$ns.coll"));
        Document captured = new Document("operationType", new Document("$in", operations(connection)))
                .append(
                        "$expr",
                        new Document(
                                "$and",
                                List.of(
                                        connection.settings.namespaces.expression(name),
                                        splitId.expression(name, connection.settings.namespaces.onlyTable()))));
        return new Document("$or", List.of(captured, new Document("operationType", new Document("$in", ALWAYS))));
    }

    /** Whether {@link #captured} lets an event of this kind through, which names no document. */
    static boolean isStructural(String operation) {
        return STRUCTURAL.contains(operation) || ALWAYS.contains(operation);
    }

    /** Any stage costs the server at each event, so a stream that keeps every write in its scope has no filter. */
    static List<BsonDocument> stages(MongoConnection connection, MongoSplitId splitId, List<BsonDocument> shaping) {
        Table only = connection.settings.namespaces.onlyTable();
        if (only != null
                && connection.settings.namespaces.captures(only)
                && splitId.count() == 1
                && operations(connection).containsAll(List.of("insert", "update", "delete"))) {
            return shaping;
        }
        List<BsonDocument> stages = new ArrayList<>(shaping);
        stages.add(0, Aggregates.match(captured(connection, splitId)).toBsonDocument());
        return stages;
    }

    /**
     * The stages that follow the choice of events.
     *
     * @param collated see {@link Collations}
     * @param large whether events may be over 16 MB. Otherwise the stages that guard against that, which would have the
     *     server build each event anew, are left out where there are no others
     */
    static List<BsonDocument> shaping(MongoConnection connection, boolean collated, boolean large) {
        List<BsonDocument> stages = new ArrayList<>(connection.settings.pipeline.forStream(collated));
        if (!large && stages.isEmpty() && connection.droppedPaths().isEmpty()) {
            return stages;
        }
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
