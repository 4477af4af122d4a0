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

    /** Deleting this many takes over half a minute at {@link #BYTES_PER_SECOND}, so a kill comes in time. */
    private static final int MANY = 1500;

    private static final double BYTES_PER_SECOND = 15_000;

    final Pipeline pipeline;
    private final Table table;
    private final boolean exactlyOnce;

    Disruptions(Table table, boolean exactlyOnce, Map<String, String> settings) {
        this.table = table;
        this.exactlyOnce = exactlyOnce;
        Map<String, String> config = new HashMap<>(settings);
        config.putAll(Map.of("topic.creation.default.partitions", "3", "poll.interval", "200ms"));
        table.insert(Rows.initial(ROWS));
        pipeline = new Pipeline(exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce(), table, config);
        pipeline.awaitReplayEqualsTable();
    }

    /** Once under a running task; and once under a stopped one, whose worker is then killed amid the deletes. */
    void dropAndSmallerRestore() {
        UntouchedRows few = new UntouchedRows(pipeline, FEW);
        restore();
        awaitDeleted(few, writers());

        UntouchedRows many = new UntouchedRows(pipeline, MANY);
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

    void offsetReset(boolean withKill) {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, withKill ? MANY : FEW);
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
    void lostPosition() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, FEW);
        pipeline.whileStopped(() -> {
            table.purge(stale.names);
            table.insert(List.of(Map.of("name", "in the gap", "version", 1L)));
            table.losePosition();
            table.insert(List.of(Map.of("name", "after the gap", "version", 2L)));
        });
        awaitDeleted(stale, writers());
        kept.assertNeverDeleted();
        assertThat(pipeline.statuses("gap")).isPositive();
    }

    void snapshotAgain() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = deletedUnseen();
        try (Writers writers = writers()) {
            pipeline.connector.patch(Map.of("snapshot.again", pipeline.tableName() + ":monday"));
            pipeline.connector.await("the snapshot", () -> kept.records().size() >= 2 * FEW);
            awaitDeleted(stale, writers);
        }
        kept.assertNeverDeleted();
    }

    /** The connector follows another table for a while, and rows are deleted meanwhile. */
    void exclusion() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = new UntouchedRows(pipeline, FEW);
        Map<String, String> own = table.config();
        Map<String, String> other = table.configOfOther();
        try (Writers writers = writers();
                TopicReader otherTopic =
                        Stack.broker().read(pipeline.topicName().replaceAll("rows$", "other"))) {
            pipeline.connector.patch(replacing(own, other));
            pipeline.connector.await(
                    "the other table", () -> !otherTopic.messages().isEmpty());
            stale.names.forEach(table::delete);
            writers.awaitMore(20);
            assertThat(stale.countInReplay()).isEqualTo(FEW);

            pipeline.connector.patch(replacing(other, own));
            awaitDeleted(stale, writers);
        }
        kept.assertNeverDeleted();
    }

    /** Only a comparison finds these. It sends no row that has not changed. */
    void unreportedDeletes() {
        UntouchedRows kept = new UntouchedRows(pipeline, FEW);
        UntouchedRows stale = deletedUnseen();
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

    @Override
    public void close() {
        pipeline.close();
    }

    /** Where the feed reports every delete, the rows' old records are written to the topic again after it has. */
    private UntouchedRows deletedUnseen() {
        UntouchedRows rows = new UntouchedRows(pipeline, FEW);
        List<Message> records = rows.records();
        table.purge(rows.names);
        if (!table.limits().contains(Limit.UNREPORTED_DELETES)) {
            rows.awaitDeletesAndTombstones(exactlyOnce);
            Stack.broker().repeat(records);
            pipeline.connector.await("the stale rows", () -> rows.countInReplay() == FEW);
        }
        return rows;
    }

    private void restore() {
        table.drop();
        table.insert(Rows.initial(ROWS));
    }

    /** A quota slows the deletes down. It is for a new client id, since the broker counts a client's past writes. */
    private void killAmidDeletes(UntouchedRows stale, Runnable whileStopped) {
        String client = Stack.name("throttled");
        Stack.broker().limitProducer(client, BYTES_PER_SECOND);
        pipeline.whileStopped(() -> {
            whileStopped.run();
            pipeline.connector.patch(Map.of("producer.override.client.id", client));
        });
        try (TopicReader written = Stack.broker().readUncommitted(pipeline.topicName())) {
            pipeline.connector.await("the first deletes", () -> stale.deletedIn(written.messages()) > 0);
            try (Writers writers = writers()) {
                writers.awaitMore(10);
                pipeline.worker.kill();
                assertThat(stale.deletedIn(written.messages()))
                        .as("deletes at the kill")
                        .isLessThan(MANY * 3 / 4);
                Stack.broker().limitProducer(client, null);
                pipeline.worker.restart();
                awaitDeleted(stale, writers);
            }
        }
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
