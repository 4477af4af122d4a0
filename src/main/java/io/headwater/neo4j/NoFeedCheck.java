package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.Operation;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.transaction.TransactionConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the settings that cannot work under {@code neo4j.feed=none}, where only comparisons find changes. */
final class NoFeedCheck {
    private final List<ConfigProblem> problems = new ArrayList<>();

    private NoFeedCheck() {}

    static List<ConfigProblem> problems(HeadwaterConfig settings) {
        ReconcileConfig reconcile = new ReconcileConfig(settings);
        RecordConfig records = new RecordConfig(settings);
        NoFeedCheck check = new NoFeedCheck();
        check.require(
                reconcile.readsTopics(),
                ReconcileConfig.BOOTSTRAP_SERVERS,
                "changes are found by reading the topics. Set this to the worker's bootstrap.servers.");
        check.require(
                settings.start() instanceof Start.Snapshot,
                HeadwaterConfig.START_FROM,
                "there is no position to start from. Use start.from=snapshot.");
        check.require(
                reconcile.interval(Optional.of(Duration.ZERO)).isPresent(),
                ReconcileConfig.INTERVAL,
                "only comparisons find changes. Remove this, or give a duration such as 1m.");
        check.require(
                !reconcile.keepsStaleRows(),
                ReconcileConfig.ON_STALE_ROWS,
                "only comparisons find changes, and keep turns them off. Remove this.");
        check.require(
                settings.updates() == HeadwaterConfig.Updates.WHOLE,
                HeadwaterConfig.UPDATES,
                "it is not known which properties changed. Use updates=whole.");
        check.require(
                !settings.requiresImages(), HeadwaterConfig.ON_IMAGE_MISSING, "no old row is known. Remove this.");
        check.require(
                settings.operations().contains(Operation.DELETE),
                HeadwaterConfig.OPERATIONS,
                "a topic must be able to equal its table. Add delete, and let readers skip deletes.");
        check.require(
                records.keyUnique() || !records.hasKeyFields(),
                RecordConfig.KEY_FIELDS,
                "each row needs a key of its own. Set key.unique=true if these identify a row, or remove them.");
        check.require(
                !records.transactions().enabled(),
                TransactionConfig.RECORD_TRANSACTIONS,
                "it is not known which changes were made together. Remove this.");
        check.require(
                records.outbox().isEmpty(),
                OutboxConfig.TABLES,
                "inserts are seen in no order, and can be missed. Remove this.");
        for (String filter : new Neo4jConfig(settings).filterSettings()) {
            check.require(false, filter, "there are no changes to filter. Remove this, and choose rows by patterns.");
        }
        return check.problems;
    }

    private void require(boolean holds, String setting, String otherwise) {
        if (!holds) {
            problems.add(new ConfigProblem(setting, "Under " + FeedKind.SETTING + "=none " + otherwise));
        }
    }
}
