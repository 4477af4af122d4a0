package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** What the producer's settings do to a warm worker that is catching up. The stream is replayed, so that Kafka sets the pace. */
record ProducerRuns(Bench bench, Broker broker, Worker worker) {
    private static final String TABLE = "Producer, replayed stream";
    private static final Duration SETTLING = Duration.ofSeconds(2);
    private static final Duration MEASURING = Duration.ofSeconds(4);

    private record Setting(int batchBytes, String compression) {}

    void run() {
        for (Setting setting : List.of(
                new Setting(16_384, "none"),
                new Setting(16_384, "lz4"),
                new Setting(262_144, "none"),
                new Setting(262_144, "lz4"))) {
            measure(setting);
        }
    }

    private void measure(Setting setting) {
        String name = "producer-" + setting.batchBytes() + "-" + setting.compression();
        String collection = Shape.ORDINARY.collection();
        TopicPartition rows = new TopicPartition(name + "." + Contender.DATABASE + "." + collection, 0);
        Instant start = bench.mongodb().inserts(Shape.ORDINARY);
        try (LoopingProxy proxy = bench.mongodb().loopingProxy();
                Admin admin = broker.admin()) {
            Map<String, String> config = Contender.HEADWATER_JSON.mongodb(proxy.uri(), collection, start);
            config.put("producer.override.batch.size", Integer.toString(setting.batchBytes()));
            config.put("producer.override.compression.type", setting.compression());
            try (Connector connector = WorkerRuns.create(bench, worker, name, config)) {
                Wait.forThis("the first rows").ignoreExceptions().until(() -> end(admin, rows) > 0);
                Wait.sleep(SETTLING);
                long events = end(admin, rows);
                long cpu = Cpu.nanos(worker.program().handle());
                long wall = System.nanoTime();
                Wait.sleep(MEASURING);
                Reading reading = new Reading(
                        end(admin, rows) - events,
                        System.nanoTime() - wall,
                        Cpu.nanos(worker.program().handle()) - cpu,
                        0);
                String row =
                        "`batch.size=" + setting.batchBytes() + "`, `compression.type=" + setting.compression() + "`";
                bench.figures.put(TABLE, row, Figures.CPU, reading.microsPerEvent());
                bench.figures.put(TABLE, row, MongoDbRuns.RATE, reading.eventsPerSecond());
                connector.stop();
            }
        }
    }

    /** It counts the transactions' markers too, which are fewer than one in a thousand. */
    private static long end(Admin admin, TopicPartition partition) {
        return admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .offset();
    }
}
