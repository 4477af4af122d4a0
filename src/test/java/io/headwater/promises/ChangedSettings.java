package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.promises.Table.Limit;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Changes the settings that shape a table's records, beside writers. Replay must give the table as they now show it.
 *
 * @param kept the rows amid whose snapshot the worker is killed at each change, or null for no kills
 */
record ChangedSettings(Pipeline pipeline, UntouchedRows kept) {
    static ChangedSettings withoutKills(Pipeline pipeline) {
        return new ChangedSettings(pipeline, null);
    }

    static ChangedSettings withKills(Pipeline pipeline) {
        return new ChangedSettings(pipeline, new UntouchedRows(pipeline, Kills.KEPT, Map.of("flag", true)));
    }

    void changeEach() {
        keys();
        fieldRules();
        if (!pipeline.table.limits().contains(Limit.NO_FILTERS)) {
            filter();
        }
        topicName();
    }

    private void keys() {
        Set<String> oldKeys = pipeline.topic.replay().keySet();
        change(
                pipeline.table.otherKeys(),
                pipeline.topic,
                null,
                () -> Collections.disjoint(pipeline.topic.replay().keySet(), oldKeys));
        pipeline.awaitReplayEqualsTable();
    }

    private void fieldRules() {
        assertThat(pipeline.topic.replay().values()).anyMatch(row -> row.hasNonNull("text"));
        change(
                Map.of("fields.exclude", "text"),
                pipeline.topic,
                null,
                () -> pipeline.topic.replay().values().stream().noneMatch(row -> row.hasNonNull("text")));
        pipeline.awaitReplay(pipeline.topic, withoutText());
    }

    /** The writers go on setting and clearing the flag, so rows enter and leave the filter. */
    private void filter() {
        assertThat(withoutText()).isNotEqualTo(flagged());
        change(
                pipeline.table.onlyFlagged(),
                pipeline.topic,
                kept == null ? null : new UntouchedRows(pipeline, Kills.STALE, Map.of("flag", false)),
                () -> pipeline.topic.replay().values().stream()
                        .allMatch(row -> row.path("flag").asBoolean()));
        pipeline.awaitReplay(pipeline.topic, flagged());
    }

    private void topicName() {
        try (TopicReader renamed = Stack.broker().read(pipeline.topicName() + ".v2")) {
            change(
                    Map.of("topic.template", "${prefix}.${database}.${table}.v2"),
                    renamed,
                    null,
                    () -> !renamed.messages().isEmpty());
            pipeline.awaitReplay(
                    renamed, pipeline.table.limits().contains(Limit.NO_FILTERS) ? withoutText() : flagged());
        }
    }

    /**
     * Comparisons are off where there is a feed, since they would hide a snapshot that is missing.
     *
     * @param stale the rows amid whose deletes the worker is killed once more, or null
     */
    private void change(
            Map<String, String> settings, TopicReader topic, UntouchedRows stale, BooleanSupplier hasTakenEffect) {
        Map<String, String> patch = new HashMap<>(settings);
        patch.put("reconcile.interval", pipeline.table.config().get("reconcile.interval"));
        Runnable change = () -> pipeline.connector.patch(patch);
        if (stale != null) {
            new Kills(pipeline).amidSnapshotAndSweep(kept, stale, change);
        } else if (kept != null) {
            new Kills(pipeline).amidSnapshot(kept, topic, change);
        }
        try (Writers writers = Writers.ofEveryKind(pipeline.table, Disruptions.ROWS)) {
            if (kept == null) {
                change.run();
            } else if (stale == null) {
                pipeline.hurry();
            }
            pipeline.connector.await(settings + " to take effect", hasTakenEffect::getAsBoolean);
            writers.awaitMore(40);
        }
    }

    private List<Rows.Content> withoutText() {
        return Rows.of(pipeline.table).stream()
                .map(row -> new Rows.Content(row.name(), row.version(), null, row.flag()))
                .toList();
    }

    private List<Rows.Content> flagged() {
        return withoutText().stream()
                .filter(row -> Boolean.TRUE.equals(row.flag()))
                .toList();
    }
}
