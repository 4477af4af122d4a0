package io.headwater.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Identity;
import io.headwater.model.Table;
import io.headwater.record.layout.RowHeader;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Reconciles a topic of a million keys, and one of ten million, in a 256 MB worker: the collection is dropped, so every
 * key is indexed, deleted and checked. Another collection is written to meanwhile. The keys are put straight into the
 * topic, since a server that runs emulated would take hours to supply them.
 */
final class KeyRuns {
    private static final String TABLE = "A drop in a 256 MB worker";
    private static final Duration HEAP_SAMPLE_EVERY = Duration.ofSeconds(5);

    private KeyRuns() {}

    static void run(Bench bench) {
        for (int keys : new int[] {1_000_000, 10_000_000}) {
            try (Broker broker = Broker.start();
                    Worker worker = WorkerRuns.spec(broker, Contender.HEADWATER_JSON)
                            .heap("256m")
                            .start();
                    JMXConnector jmx = worker.jmx()) {
                MemoryMXBean memory = ManagementFactory.newPlatformMXBeanProxy(
                        jmx.getMBeanServerConnection(), ManagementFactory.MEMORY_MXBEAN_NAME, MemoryMXBean.class);
                drop(bench, broker, worker, memory, keys);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void drop(Bench bench, Broker broker, Worker worker, MemoryMXBean memory, int keys) {
        String name = "keys" + keys;
        String dropped = name + "-dropped";
        String live = name + "-live";
        Backlogs mongodb = bench.mongodb();
        Map<String, String> config =
                Contender.HEADWATER_JSON.mongodb(mongodb.uri(), name + "-*", Backlogs.nextSecond());
        config.put("kafka.bootstrap.servers", broker.bootstrapServers());
        mongodb.insert(dropped, Shape.SMALL, 0, 1);
        try (StatusWatch status = new StatusWatch(broker, name, worker);
                Connector connector = WorkerRuns.create(bench, worker, name, config);
                TopicReader changes = broker.read(name + "." + Contender.DATABASE + "." + live)) {
            String topic = name + "." + Contender.DATABASE + "." + dropped;
            try (TopicReader rows = broker.read(topic)) {
                connector.await("the first row", () -> !rows.messages().isEmpty());
            }
            fill(
                    broker,
                    topic,
                    RowHeader.prefix(RowHeader.writerOf(name), new Table(Contender.DATABASE, dropped)),
                    keys);
            long began = System.nanoTime();
            long sampleAt = began;
            long heap = 0;
            List<Double> delays = new ArrayList<>();
            mongodb.collection(dropped).drop();
            while (!status.hasCome("reconcile-done")) {
                long sent = System.nanoTime();
                mongodb.insert(live, Shape.SMALL, delays.size(), delays.size() + 1);
                connector.await("a live change", () -> changes.messages().size() > delays.size());
                delays.add((System.nanoTime() - sent) / 1e9);
                if (System.nanoTime() > sampleAt) {
                    heap = Math.max(heap, ScaleRuns.liveHeap(memory));
                    sampleAt = System.nanoTime() + HEAP_SAMPLE_EVERY.toNanos();
                }
                Wait.sleep(Duration.ofMillis(500));
            }
            if (status.repairs() != keys + 1) {
                throw new IllegalStateException(status.repairs() + " of " + (keys + 1) + " rows were deleted");
            }
            delays.sort(Comparator.naturalOrder());
            String row = "%,d keys".formatted(keys);
            bench.figures.put(TABLE, row, "Most live heap, MB", heap / 1e6);
            bench.figures.put(TABLE, row, "Time, s", (System.nanoTime() - began) / 1e9);
            bench.figures.put(TABLE, row, "Live change: median, s", delays.get(delays.size() / 2));
            bench.figures.put(TABLE, row, "Slowest, s", delays.get(delays.size() - 1));
        }
    }

    private static void fill(Broker broker, String topic, String headerPrefix, int keys) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers", broker.bootstrapServers(), "batch.size", 262_144, "compression.type", "lz4");
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int id = 0; id < keys; id++) {
                String key = "{\"id\":\"" + id + "\",\"id_type\":\"number\",\"shard_key\":null}";
                String value = "{\"after\":{\"_id\":" + id + "},\"op\":\"r\"}";
                Identity identity = Identity.of(Integer.toString(id), "number", null);
                ProducerRecord<byte[], byte[]> record =
                        new ProducerRecord<>(topic, key.getBytes(UTF_8), value.getBytes(UTF_8));
                record.headers()
                        .add(
                                RowHeader.NAME,
                                RowHeader.text(headerPrefix, 0, 0, false, identity, null)
                                        .getBytes(UTF_8));
                var unused = producer.send(record);
            }
        }
    }
}
