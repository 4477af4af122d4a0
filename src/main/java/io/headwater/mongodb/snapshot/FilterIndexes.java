package io.headwater.mongodb.snapshot;

import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.QueryPlans;
import io.headwater.mongodb.client.QueryPlans.QueryCost;
import io.headwater.mongodb.stream.PipelineTrial;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;

/**
 * Decides whether a filtered snapshot finds its rows through an index on the filter. Rows come in the order of {@code _id}
 * either way, so that one offset serves both. Such an index has another order, so each chunk examines all its matches,
 * and it pays only while they are few beside the collection.
 */
final class FilterIndexes {
    /** A smaller collection is read sooner than its plans are. */
    private static final int LEAST_ROWS = 256;

    /** An index can be dropped, and every chunk would then scan the collection. */
    private static final long TRUSTED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Measured(BsonDocument query, QueryCost cost, long rows, long atNanos) {
        /** The first and the last chunk are short. */
        boolean pays(int chunkRows) {
            return cost.examined() * (2 + (double) cost.matches() / chunkRows) < rows;
        }
    }

    private final MongoConnection connection;
    private final Map<Table, Optional<Measured>> known = new ConcurrentHashMap<>();

    FilterIndexes(MongoConnection connection) {
        this.connection = connection;
    }

    /** The filter as a query, if that costs less than a scan when chunks have so many rows. */
    Optional<BsonDocument> query(Table table, int chunkRows) {
        Optional<Measured> measured = known.get(table);
        if (measured == null
                || measured.filter(old -> old.pays(chunkRows) && System.nanoTime() - old.atNanos > TRUSTED_NANOS)
                        .isPresent()) {
            measured = measure(table, chunkRows);
            known.put(table, measured);
        }
        return measured.filter(index -> index.pays(chunkRows)).map(Measured::query);
    }

    void forget(Table table) {
        known.remove(table);
    }

    private Optional<Measured> measure(Table table, int chunkRows) {
        long rows = connection.settings.pipeline.hasConditions() ? connection.estimatedRows(table) : 0;
        if (rows < LEAST_ROWS) {
            return Optional.empty();
        }
        BsonDocument query = new PipelineTrial(connection).rowQuery(table);
        QueryPlans plans = new QueryPlans(connection.client, table);
        if (plans.stages(query).contains("COLLSCAN")) {
            return Optional.empty();
        }
        long tooMany = (long) Math.sqrt((double) rows * chunkRows);
        return plans.cost(query, tooMany)
                .filter(cost -> cost.matches() < tooMany)
                .map(cost -> new Measured(query, cost, rows, System.nanoTime()));
    }
}
