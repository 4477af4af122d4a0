package io.headwater.record.transaction;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.source.SourceTask;

/** The settings that say what consumers see of the database's transactions. */
public record TransactionConfig(HeadwaterConfig settings) {
    public static final String RECORD_TRANSACTIONS = "record.transactions";

    public static void define(ConfigGroup group) {
        group.flag(RECORD_TRANSACTIONS, Importance.LOW, "Transactions")
                .doc(
                        "Writes BEGIN and END, with each table's count, to `<prefix>.transaction`, and gives each row its order in its transaction. `transaction.boundary=connector` needs it.");
    }

    public boolean enabled() {
        return settings.getBoolean(RECORD_TRANSACTIONS);
    }

    /** Whether the task, and not the worker, decides where Kafka's transactions end. */
    public boolean definesBoundaries() {
        return settings.original(SourceTask.TRANSACTION_BOUNDARY_CONFIG)
                .equalsIgnoreCase(SourceTask.TransactionBoundary.CONNECTOR.toString());
    }

    public List<ConfigProblem> problems() {
        return definesBoundaries() && !enabled()
                ? List.of(new ConfigProblem(
                        RECORD_TRANSACTIONS,
                        "transaction.boundary=connector ends Kafka's transactions where the database's end. Set"
                                + " record.transactions=true, or remove transaction.boundary."))
                : List.of();
    }

    /** For a database that cannot tell its transactions under some condition. The reason ends in another fix, if there is one. */
    public List<ConfigProblem> refusedIf(boolean condition, String reason) {
        return condition && enabled()
                ? List.of(new ConfigProblem(RECORD_TRANSACTIONS, reason + " Or remove record.transactions."))
                : List.of();
    }
}
