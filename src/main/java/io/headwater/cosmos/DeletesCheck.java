package io.headwater.cosmos;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ReconcileConfig;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import java.util.List;
import java.util.Optional;

/** Refuses settings that ask for deletes and have no way to see them: the all-versions feed, a mark, or a comparison. */
record DeletesCheck(CosmosConfig config) {
    /** What shows without knowing the containers. */
    Optional<ConfigProblem> ofAnyContainer() {
        return config.deleteMarks().isEmpty() ? problem("", false) : Optional.empty();
    }

    Optional<ConfigProblem> of(Table table) {
        return config.deleteMarks().of(table).isEmpty()
                ? problem(" of " + table, new RecordConfig(config.settings()).isLog(table))
                : Optional.empty();
    }

    private Optional<ConfigProblem> problem(String ofContainer, boolean isLog) {
        // Another connector's layout has its own answer.
        if (new RecordConfig(config.settings()).peerLayout() != null
                || config.feed() != FeedMode.LATEST
                || !config.settings().operations().contains(Operation.DELETE)) {
            return Optional.empty();
        }
        List<ConfigProblem> obstacles = isLog
                ? List.of(new ConfigProblem(
                        RecordConfig.KEY_FIELDS, "key the topic by the item's identity (key.unique=true)"))
                : new ReconcileConfig(config.settings()).obstaclesToComparing();
        return obstacles.stream()
                .findFirst()
                .map(fix -> new ConfigProblem(
                        fix.setting(),
                        "The latest-version feed reports no deletes, so deleted items" + ofContainer
                                + " would stay in the"
                                + " topic. To have them found by a comparison, " + fix.message()
                                + ". Or set cosmos.feed=all-versions, or"
                                + " name the application's delete mark in cosmos.delete.when. To do without deletes, set"
                                + " operations=create,update."));
    }
}
