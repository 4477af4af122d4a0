package io.headwater.mongodb.stream;

import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.Document;

/** Finds out whether {@code mongodb.pipeline} drops a whole kind of event, by having the server try it on an example. */
public record PipelineTrial(MongoConnection connection) {
    /** Snapshot rows are shaped as inserts, and have no other fields of an event than these and the example's. */
    public boolean dropsAllRows(Table table) {
        return drops(table, "insert", Set.of("fullDocument", "documentKey"));
    }

    boolean dropsAllDeletes(Table table) {
        return drops(
                table,
                "delete",
                Set.of(
                        "_id",
                        "fullDocument",
                        "fullDocumentBeforeChange",
                        "documentKey",
                        "collectionUUID",
                        "clusterTime",
                        "wallTime"));
    }

    /** Stages that give this one document on any collection, without scanning it. {@code $facet} gives one even for none. */
    static List<BsonDocument> giving(BsonSlice document) {
        return List.of(
                BsonDocument.parse("{$limit: 1}"),
                BsonDocument.parse("{$facet: {any: [{$count: 'documents'}]}}"),
                SliceBuilder.document("$replaceWith", SliceBuilder.document("$literal", document))
                        .raw());
    }

    /** @param varying the fields that real events have and the example lacks, whose conditions are not tried */
    private boolean drops(Table table, String operation, Set<String> varying) {
        List<BsonDocument> conditions = connection.settings.pipeline.conditionsApartFrom(varying);
        return !conditions.isEmpty() && !passes(table, operation, conditions);
    }

    /** The conditions as a query for a table's rows, which may match more than they do. */
    public BsonDocument rowQuery(Table table) {
        return connection.settings.pipeline.asQuery(
                test -> passes(table, "insert", List.of(new BsonDocument("$match", test))));
    }

    private boolean passes(Table table, String operation, List<BsonDocument> conditions) {
        Document example = new Document("operationType", operation)
                .append("ns", new Document("db", table.database()).append("coll", table.name()));
        List<BsonDocument> stages = new ArrayList<>(giving(BsonSlice.of(example.toBsonDocument())));
        stages.addAll(conditions);
        return connection.collection(table).aggregate(stages).first() != null;
    }
}
