package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.PastedOffsets;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.Operation;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.position.Neo4jStartPosition;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.transaction.TransactionConfig;
import java.util.List;

/** Finds the problems in the settings that show without connecting. */
record Neo4jConfigCheck(HeadwaterConfig settings) {
    private static final String NO_FEED = "Under " + FeedKind.SETTING + "=none ";

    List<ConfigProblem> problems() {
        Neo4jConnectionConfig connection = new Neo4jConnectionConfig(settings);
        ConfigProblems problems = new ConfigProblems();
        problems.addAll(connection.problems());
        problems.addAll(new Neo4jConfig(settings).problems());
        if (FeedKind.of(settings) == FeedKind.NONE) {
            checkWithoutFeed(problems);
            return problems.list();
        }
        Start start = settings.start();
        PastedOffsets.check(start, Neo4jStartPosition::parse, problems);
        if (start instanceof Start.Time) {
            problems.add(
                    HeadwaterConfig.START_FROM,
                    "Neo4j's feed can't start at a time. Use snapshot, now, earliest or position.");
        } else if (start instanceof Start.Pasted && connection.databases().size() > 1) {
            problems.add(
                    HeadwaterConfig.START_POSITION,
                    "A change identifier is for one database. Use a connector for each.");
        }
        return problems.list();
    }

    private void checkWithoutFeed(ConfigProblems problems) {
        RecordConfig records = new RecordConfig(settings);
        for (ConfigProblem fix : new ReconcileConfig(settings).obstaclesToComparing()) {
            problems.add(
                    fix.setting(),
                    NO_FEED + "changes are found only by comparing tables with their topics, so " + fix.message()
                            + ".");
        }
        problems.addIf(
                !(settings.start() instanceof Start.Snapshot),
                HeadwaterConfig.START_FROM,
                NO_FEED + "there is no position to start from. Use start.from=snapshot.");
        problems.addIf(
                settings.updates().hasChanges(),
                HeadwaterConfig.UPDATES,
                NO_FEED + "it is not known which properties changed. Use updates=whole.");
        problems.addIf(
                settings.requiresImages(),
                HeadwaterConfig.ON_IMAGE_MISSING,
                NO_FEED + "no old row is known. Remove this.");
        problems.addIf(
                !settings.operations().contains(Operation.DELETE),
                HeadwaterConfig.OPERATIONS,
                NO_FEED + "a topic must be able to equal its table. Add delete, and let readers skip deletes.");
        problems.addIf(
                records.mayShareKeys(),
                RecordConfig.KEY_FIELDS,
                NO_FEED
                        + "each row needs a key of its own. Set key.unique=true if these identify a row, or remove them.");
        problems.addIf(
                records.transactions().enabled(),
                TransactionConfig.RECORD_TRANSACTIONS,
                NO_FEED + "it is not known which changes were made together. Remove this.");
        problems.addIf(
                !records.outbox().isEmpty(),
                OutboxConfig.TABLES,
                NO_FEED + "inserts are seen in no order, and can be missed. Remove this.");
        for (String filter : new Neo4jConfig(settings).filterSettings()) {
            problems.add(filter, NO_FEED + "there are no changes to filter. Remove this, and choose rows by patterns.");
        }
    }
}
