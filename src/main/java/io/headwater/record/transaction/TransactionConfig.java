package io.headwater.record.transaction;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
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

    public void check(ConfigProblems problems) {
        problems.addIf(
                definesBoundaries() && !enabled(),
                RECORD_TRANSACTIONS,
                "transaction.boundary=connector ends Kafka's transactions where the database's end. Set"
                        + " record.transactions=true, or remove transaction.boundary.");
    }

    /** For a database that cannot tell its transactions under some condition. The reason ends in another fix, if there is one. */
    public void refuseIf(boolean condition, String reason, ConfigProblems problems) {
        problems.addIf(condition && enabled(), RECORD_TRANSACTIONS, reason + " Or remove record.transactions.");
    }
}
