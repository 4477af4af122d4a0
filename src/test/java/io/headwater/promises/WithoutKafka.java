package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.promises.Table.Limit;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A connector that can't read its topics: it runs until one would go wrong, and then stops with two fixes. */
record WithoutKafka(Pipeline pipeline, Table table) {
    private static final int ROWS = 20;

    static void stopAndFix(Worker worker, Table table) {
        table.insert(Rows.initial(ROWS));
        Map<String, String> settings = Map.of(Pipeline.KAFKA, "", "topic.creation.default.partitions", "3");
        try (Pipeline pipeline = new Pipeline(worker, table, settings)) {
            pipeline.awaitReplayEqualsTable();
            try (Writers writers = Writers.ofEveryKind(table, ROWS)) {
                writers.awaitMore(40);
            }
            pipeline.settled();

            WithoutKafka steps = new WithoutKafka(pipeline, table);
            if (!table.limits().contains(Limit.NO_DROPS)) {
                steps.optOutAtADrop();
            }
            steps.optOutAtNewKeys();
            steps.addKafkaAtTheNextStop();
        }
    }

    private void optOutAtADrop() {
        List<Rows.Content> expected = replay();
        assertStops(table::drop, "on.drop=announce");

        pipeline.whileStopped(() -> pipeline.connector.patch(Map.of("on.drop", "announce")));
        table.insert(Rows.named(Rows.newNames("restored", 5)));
        expected.addAll(Rows.of(table));
        pipeline.awaitReplay(pipeline.topic, expected);
    }

    private void optOutAtNewKeys() {
        List<Rows.Content> expected = replay();
        assertStops(() -> pipeline.connector.patch(table.otherKeys()), "on.stale.rows=keep");

        pipeline.whileStopped(() -> pipeline.connector.patch(Map.of("on.stale.rows", "keep")));
        expected.addAll(Rows.of(table));
        pipeline.awaitReplay(pipeline.topic, expected);
    }

    /** That also removes all that the opt-outs have left behind. */
    private void addKafkaAtTheNextStop() {
        Map<String, String> formerKeys = Map.of("key.fields", "", "key.unique", "false", "on.stale.rows", "delete");
        assertStops(() -> pipeline.connector.patch(formerKeys), "on.stale.rows=keep");

        pipeline.whileStopped(() ->
                pipeline.connector.patch(Map.of(Pipeline.KAFKA, Stack.broker().bootstrapServers())));
        pipeline.settled();
    }

    private void assertStops(Runnable cause, String optOut) {
        int sent = pipeline.topic.messages().size();
        cause.run();
        assertThat(pipeline.connector.awaitFailure()).contains(Pipeline.KAFKA, optOut);
        assertThat(pipeline.topic.messages()).hasSize(sent);
    }

    private List<Rows.Content> replay() {
        return new ArrayList<>(Rows.of(pipeline.topic.replay().values()));
    }
}
