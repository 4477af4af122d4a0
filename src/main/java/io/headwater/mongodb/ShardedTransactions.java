package io.headwater.mongodb;

import io.headwater.config.ConfigProblem;
import io.headwater.model.SourceException;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.record.transaction.TransactionConfig;
import java.util.List;

/** Refuses {@code record.transactions} on a sharded cluster. */
final class ShardedTransactions {
    private ShardedTransactions() {}

    static List<ConfigProblem> problems(MongoConnection connection) {
        TransactionConfig transactions = connection.settings.records.transactions();
        return transactions.refusedIf(
                transactions.enabled() && connection.isSharded(),
                "On a sharded cluster a transaction's changes are interleaved with others, and nothing tells when the"
                        + " last shard's have come. Use a replica set.");
    }

    /** A replica set can become a shard after its connector was validated. */
    static void refuse(MongoConnection connection) {
        problems(connection).stream().findFirst().ifPresent(problem -> {
            throw SourceException.fatal(problem.message());
        });
    }
}
