package io.headwater.mongodb.stream;

import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Watches as much as the user may, so that the server meets an event to answer with wherever it scans the oplog. */
final class WidestStream {
    private static final List<BsonDocument> TOKEN_ONLY = List.of(BsonDocument.parse("{$project: {_id: 1}}"));

    private interface Scope extends Function<List<BsonDocument>, ChangeStream> {}

    private final MongoConnection connection;
    private @Nullable Scope widest;

    WidestStream(MongoConnection connection) {
        this.connection = connection;
    }

    /** The token of every event. */
    ChangeStream tokens() {
        return scope().apply(TOKEN_ONLY);
    }

    /** The captured events up to a step's end, and a {@link SlowScan#MILESTONE} for every later event of any kind. */
    ChangeStream step(SlowScan.ScanStep step, Bson captured, List<BsonDocument> shaping) {
        Bson wanted = Filters.and(StreamPipeline.inScope(connection), captured);
        Document past = new Document("$gt", List.of("$clusterTime", step.end()));
        Document milestone = new Document("_id", "$_id").append("operationType", SlowScan.MILESTONE);
        List<BsonDocument> stages = new ArrayList<>();
        stages.add(Aggregates.match(Filters.or(Filters.gt("clusterTime", step.end()), wanted))
                .toBsonDocument());
        stages.add(Aggregates.replaceWith(new Document("$cond", List.of(past, milestone, "$$ROOT")))
                .toBsonDocument());
        stages.addAll(shaping);
        return scope().apply(stages).timeoutMillis(step.timeoutMillis()).batchEvents(step.batchEvents());
    }

    private Scope scope() {
        if (widest == null) {
            List<Scope> wider = new ArrayList<>();
            String database = connection.settings.namespaces.onlyDatabase();
            if (database != null) {
                wider.add(stages -> connection.watch(null, null, stages));
                wider.add(stages -> connection.watch(database, null, stages));
            }
            widest = wider.stream()
                    .filter(this::isAllowed)
                    .findFirst()
                    .orElse(stages -> StreamPipeline.watch(connection, stages));
        }
        return widest;
    }

    private boolean isAllowed(Scope scope) {
        return MongoErrors.unlessRefused(
                () -> {
                    scope.apply(TOKEN_ONLY).tryOut();
                    return true;
                },
                false);
    }
}
