package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.Map;

/** Kills a worker, beside writers, in the middle of a repair that a stopped connector was given, and restarts it. */
record Kills(Pipeline pipeline) {
    /** A snapshot of this many rows takes 20 s at {@link #SLOW_SNAPSHOT}, so a kill comes in time. */
    static final int KEPT = 500;

    /** Deleting this many takes over half a minute at {@link #BYTES_PER_SECOND}. */
    static final int STALE = 1500;

    private static final Map<String, String> SLOW_SNAPSHOT =
            Map.of("snapshot.chunk.rows", "25", "snapshot.max.rows.per.second", "25");

    private static final double BYTES_PER_SECOND = 15_000;

    /** Returns once the snapshot goes on. It stays slow until {@link Pipeline#hurry}. */
    void amidSnapshot(UntouchedRows kept, TopicReader topic, Runnable whileStopped) {
        long before = kept.sentIn(topic.messages());
        pipeline.whileStopped(() -> {
            pipeline.connector.patch(SLOW_SNAPSHOT);
            whileStopped.run();
        });
        try (Writers writers = writers()) {
            pipeline.connector.await("the snapshot", () -> kept.sentIn(topic.messages()) > before);
            pipeline.awaitStored();
            writers.awaitMore(10);
            pipeline.worker.kill();
            long sent = kept.sentIn(topic.messages());
            assertThat(sent - before).as("snapshot rows at the kill").isLessThan(KEPT * 3 / 4);
            pipeline.worker.restart();
            pipeline.connector.await("the snapshot to go on", () -> kept.sentIn(topic.messages()) > sent);
        }
    }

    /** A quota slows the deletes down. It is for a new client id, since the broker counts a client's past writes. */
    void amidDeletes(UntouchedRows stale, Runnable whileStopped) {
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
                        .isLessThan(STALE * 3 / 4);
                Stack.broker().limitProducer(client, null);
                pipeline.worker.restart();
            }
        }
    }

    void amidSnapshotAndSweep(UntouchedRows kept, UntouchedRows stale, Runnable whileStopped) {
        amidSnapshot(kept, pipeline.topic, whileStopped);
        amidDeletes(stale, pipeline::hurry);
    }

    private Writers writers() {
        return Writers.ofEveryKind(pipeline.table, Disruptions.ROWS);
    }
}
