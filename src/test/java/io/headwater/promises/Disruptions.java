package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.promises.Table.Limit;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The events that leave stale rows in a topic, done to one connector on a topic of three partitions. Each runs beside
 * writers, and ends when the stale rows have their deletes and tombstones and replay equals the table.
 */
final class Disruptions implements AutoCloseable {
    /** The rows that the writers write to. */
    static final int ROWS = 40;

    private static final int FEW = 12;

    final Pipeline pipeline;
    private final Table table;
    private final boolean exactlyOnce;
    private final Kills kills;

    Disruptions(Table table, boolean exactlyOnce, Map<String, String> settings) {
        this.table = table;
        this.exactlyOnce = exactlyOnce;
        Map<String, String> config = new HashMap<>(settings);
        config.putAll(Map.of("topic.creation.default.partitions", "3", "poll.interval", "200ms"));
        table.insert(Rows.initial(ROWS));
        pipeline = new Pipeline(exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce(), table, config);
        kills = new Kills(pipeline);
        pipeline.awaitReplayEqualsTable();
    }

    /** Once under a running task; and once under a stopped one, whose worker is then killed amid the deletes. */
    void dropAndSmallerRestore() {
        UntouchedRows few = new UntouchedRows(pipeline, FEW);
        restore();
        awaitDeleted(few, writers());

        UntouchedRows many = new UntouchedRows(pipeline, Kills.STALE);
        killAmidDeletes(many, this::restore);
    }

    void renames() {
        UntouchedRows replaced = new UntouchedRows(pipeline, FEW);
        table.renameOver(Rows.initial(ROWS - 1));
        awaitDeleted(replaced, writers());

        UntouchedRows moved = new UntouchedRows(pipeline, FEW);
        table.renameAway();
        table.insert(Rows.initial(ROWS));
        awaitDeleted(moved, writers());
    }

    void renamesWithKills() {
        killAmidDeletes(new UntouchedRows(pipeline, Kills.STALE), () -> table.renameOver(Rows.initial(ROWS - 1)));
        killAmidDeletes(new UntouchedRows(pipeline, Kills.STALE), () -> {
            table.renameAway();
            table.insert(Rows.initial(ROWS));
        });
    }

    void offsetReset(boolean withKill) {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, withKill ? Kills.STALE : FEW);
        Runnable reset = () -> {
            table.purge(stale.names);
            pipeline.connector.resetOffsets();
        };
        if (withKill) {
            killAmidDeletes(stale, reset);
        } else {
            try (Writers writers = writers()) {
                pipeline.whileStopped(reset);
                awaitDeleted(stale, writers);
            }
        }
        kept.assertNeverDeleted();
    }

    /** Needs {@code on.position.lost=snapshot}. */
    void lostPosition(boolean withKill) {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, withKill ? Kills.STALE : FEW);
        Runnable lose = () -> {
            table.purge(stale.names);
            table.insert(List.of(Map.of("name", Stack.name("in the gap"), "version", 1L)));
            table.losePosition();
            table.insert(List.of(Map.of("name", Stack.name("after the gap"), "version", 2L)));
        };
        if (withKill) {
            kills.amidDeletes(stale, lose);
        } else {
            pipeline.whileStopped(lose);
        }
        awaitDeleted(stale, writers());
        kept.assertNeverDeleted();
        assertThat(pipeline.statuses("gap")).isPositive();
    }

    void snapshotAgain() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = deletedUnseen(FEW);
        try (Writers writers = writers()) {
            askForSnapshot();
            pipeline.connector.await("the snapshot", () -> kept.records().size() >= 2 * FEW);
            awaitDeleted(stale, writers);
        }
        kept.assertNeverDeleted();
    }

    void snapshotAgainWithKills() {
        UntouchedRows kept = new UntouchedRows(pipeline, Kills.KEPT);
        UntouchedRows stale = deletedUnseen(Kills.STALE);
        kills.amidSnapshotAndSweep(kept, stale, this::askForSnapshot);
        awaitDeleted(stale, writers());
        kept.assertNeverDeleted();
        assertThat(kept.records()).hasSizeGreaterThanOrEqualTo(2 * Kills.KEPT);
    }

    /** The connector follows another table for a while, and rows are deleted meanwhile. */
    void exclusion() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, FEW);
        try (Writers writers = writers()) {
            Map<String, String> inclusion = exclude();
            stale.names.forEach(table::delete);
            writers.awaitMore(20);
            assertThat(stale.countInReplay()).isEqualTo(FEW);

            pipeline.connector.patch(inclusion);
            awaitDeleted(stale, writers);
        }
        kept.assertNeverDeleted();
    }

    void exclusionWithKills() {
        UntouchedRows kept = new UntouchedRows(pipeline, Kills.KEPT);
        UntouchedRows stale = new UntouchedRows(pipeline, Kills.STALE);
        Map<String, String> inclusion = exclude();
        Runnable include = () -> pipeline.connector.patch(inclusion);
        if (table.limits().contains(Limit.FEED_PER_TABLE)) {
            stale.names.forEach(table::delete);
            kills.amidDeletes(stale, include);
        } else {
            table.purge(stale.names);
            // A feed that is still behind these deletes would report them after the inclusion.
            long heartbeats = pipeline.statuses("heartbeat");
            pipeline.connector.await("heartbeats", () -> pipeline.statuses("heartbeat") > heartbeats + 2);
            kills.amidSnapshotAndSweep(kept, stale, include);
        }
        awaitDeleted(stale, writers());
        kept.assertNeverDeleted();
    }

    /** Only a comparison finds these. It sends no row that has not changed. */
    void unreportedDeletes() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = deletedUnseen(FEW);
        try (Writers writers = writers()) {
            pipeline.connector.patch(Map.of("reconcile.interval", "1s"));
            awaitDeleted(stale, writers);
        }
        kept.assertNeverDeleted();

        // Rows that were sent while no interval was set have no digest, so the first comparison sends them once more.
        int sent = table.limits().contains(Limit.UNREPORTED_DELETES) ? FEW : 2 * FEW;
        long done = pipeline.statuses("reconcile-done");
        pipeline.connector.await("another comparison", () -> pipeline.statuses("reconcile-done") > done + 1);
        assertThat(kept.records()).hasSize(sent);
    }

    void unreportedDeletesWithKill() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        killAmidDeletes(deletedUnseen(Kills.STALE), () -> pipeline.connector.patch(Map.of("reconcile.interval", "1s")));
        kept.assertNeverDeleted();
    }

    @Override
    public void close() {
        pipeline.close();
    }

    /** Where the feed reports every delete, the rows' old records are written to the topic again after it has. */
    private UntouchedRows deletedUnseen(int count) {
        UntouchedRows rows = new UntouchedRows(pipeline, count);
        List<Message> records = rows.records();
        if (count == Kills.STALE && table.limits().contains(Limit.NO_FEED)) {
            // Its next comparison would delete them ahead of the kill, which resumes it.
            pipeline.connector.stop();
        }
        table.purge(rows.names);
        if (!table.limits().contains(Limit.UNREPORTED_DELETES)) {
            rows.awaitDeletesAndTombstones(exactlyOnce);
            Stack.broker().repeat(records);
            pipeline.connector.await("the stale rows", () -> rows.countInReplay() == count);
        }
        return rows;
    }

    private void restore() {
        table.drop();
        table.insert(Rows.initial(ROWS));
    }

    private void askForSnapshot() {
        pipeline.connector.patch(Map.of("snapshot.again", pipeline.tableName() + ":monday"));
    }

    /** Returns the patch that includes the table again. */
    private Map<String, String> exclude() {
        Map<String, String> own = table.config();
        Map<String, String> other = table.configOfOther();
        try (TopicReader otherTopic = Stack.broker().read(pipeline.topicName().replaceAll("rows$", "other"))) {
            pipeline.connector.patch(replacing(own, other));
            pipeline.connector.await(
                    "the other table", () -> !otherTopic.messages().isEmpty());
        }
        return replacing(other, own);
    }

    private void killAmidDeletes(UntouchedRows stale, Runnable whileStopped) {
        kills.amidDeletes(stale, whileStopped);
        awaitDeleted(stale, writers());
    }

    private Writers writers() {
        return Writers.ofEveryKind(table, ROWS);
    }

    /** Stops the writers once the rows are gone. */
    private void awaitDeleted(UntouchedRows stale, Writers writers) {
        try (writers) {
            pipeline.connector.await("the stale rows to go", () -> stale.countInReplay() == 0);
            writers.awaitMore(10);
        }
        pipeline.awaitReplayEqualsTable();
        stale.awaitDeletesAndTombstones(exactlyOnce);
    }

    /** A patch removes a setting whose value is null. */
    private static Map<String, String> replacing(Map<String, String> old, Map<String, String> settings) {
        Map<String, String> patch = new HashMap<>();
        old.keySet().forEach(name -> patch.put(name, null));
        patch.putAll(settings);
        return patch;
    }
}
