package io.headwater.mongodb.client;

import com.mongodb.MongoExecutionTimeoutException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import io.headwater.model.Table;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.Document;

/**
 * Asks how the server runs a query, which needs no privilege beyond that to run it. The answers only choose between
 * queries that give the same documents, so a server that refuses, or takes long, just gives none.
 */
public record QueryPlans(MongoClient client, Table table) {
    private static final int MOST_MILLIS = 5000;
    private static final Pattern STAGE = Pattern.compile("\"stage\": \"(\\w+)\"");

    /** How many index keys or documents a query examined, whichever were more, and how many matched. */
    public record QueryCost(long examined, long matches) {}

    /** The names of the plan's stages. */
    public Set<String> stages(BsonDocument filter) {
        return explain(find(filter), "queryPlanner").stream()
                .map(reply -> reply.getDocument("queryPlanner").getDocument("winningPlan"))
                .flatMap(plan -> STAGE.matcher(plan.toJson()).results())
                .map(stage -> stage.group(1))
                .collect(Collectors.toSet());
    }

    /** Runs the query up to so many matches, on the index alone if it can. */
    public Optional<QueryCost> cost(BsonDocument filter, long limit) {
        return explain(find(filter).append("limit", limit).append("returnKey", true), "executionStats")
                .map(reply -> reply.getDocument("executionStats"))
                .filter(stats -> !stats.toJson().contains("\"executionSuccess\": false"))
                .map(stats -> new QueryCost(
                        Math.max(
                                stats.getNumber("totalKeysExamined").longValue(),
                                stats.getNumber("totalDocsExamined").longValue()),
                        stats.getNumber("nReturned").longValue()));
    }

    private Document find(BsonDocument filter) {
        return new Document("find", table.name()).append("filter", filter);
    }

    private Optional<BsonDocument> explain(Document find, String verbosity) {
        MongoDatabase database = client.getDatabase(table.database());
        Document command =
                new Document("explain", find).append("verbosity", verbosity).append("maxTimeMS", MOST_MILLIS);
        try {
            // A view's name gets the reply of an aggregation, which can have another layout.
            return MongoErrors.unlessRefused(
                    () -> Optional.of(database.runCommand(command, database.getReadPreference(), BsonDocument.class))
                            .filter(reply -> reply.containsKey("queryPlanner")),
                    Optional.empty());
        } catch (MongoExecutionTimeoutException e) {
            return Optional.empty();
        }
    }
}
