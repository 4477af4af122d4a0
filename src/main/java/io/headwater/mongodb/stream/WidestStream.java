package io.headwater.mongodb.stream;

import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoCluster;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Watches as much as the user may, so that the server meets an event to answer with wherever it scans the oplog. */
final class WidestStream {
    private static final List<BsonDocument> TOKEN_ONLY = List.of(BsonDocument.parse("{$project: {_id: 1}}"));

    private interface Scope extends BiFunction<MongoCluster, List<BsonDocument>, ChangeStreamIterable<?>> {}

    private final MongoConnection connection;
    private @Nullable Scope widest;

    WidestStream(MongoConnection connection) {
        this.connection = connection;
    }

    /** The token of every event. */
    ChangeStreamIterable<?> tokens() {
        return scope().apply(connection.client, TOKEN_ONLY);
    }

    /** The captured events up to a step's end, and a {@link SlowScan#MILESTONE} for every later event of any kind. */
    ChangeStreamIterable<?> step(SlowScan.ScanStep step, Bson captured, List<BsonDocument> shaping) {
        Bson wanted = Filters.and(StreamPipeline.inScope(connection), captured);
        Document past = new Document("$gt", List.of("$clusterTime", step.end()));
        Document milestone = new Document("_id", "$_id").append("operationType", SlowScan.MILESTONE);
        List<BsonDocument> stages = new ArrayList<>();
        stages.add(Aggregates.match(Filters.or(Filters.gt("clusterTime", step.end()), wanted))
                .toBsonDocument());
        stages.add(Aggregates.replaceWith(new Document("$cond", List.of(past, milestone, "$$ROOT")))
                .toBsonDocument());
        stages.addAll(shaping);
        return scope().apply(connection.client.withTimeout(step.timeoutMillis(), TimeUnit.MILLISECONDS), stages)
                .batchSize(step.batchEvents());
    }

    private Scope scope() {
        if (widest == null) {
            List<Scope> wider = new ArrayList<>();
            String database = connection.settings.namespaces.onlyDatabase();
            if (database != null) {
                wider.add(MongoCluster::watch);
                wider.add((cluster, stages) -> cluster.getDatabase(database).watch(stages));
            }
            widest = wider.stream()
                    .filter(this::isAllowed)
                    .findFirst()
                    .orElse((cluster, stages) -> StreamPipeline.watch(connection, cluster, stages));
        }
        return widest;
    }

    private boolean isAllowed(Scope scope) {
        return MongoErrors.unlessRefused(
                () -> {
                    scope.apply(connection.client, TOKEN_ONLY)
                            .batchSize(1)
                            .withDocumentClass(RawBsonDocument.class)
                            .cursor()
                            .close();
                    return true;
                },
                false);
    }
}
