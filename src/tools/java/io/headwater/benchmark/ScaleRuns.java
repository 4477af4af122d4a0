package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.IntSummaryStatistics;
import java.util.Map;
import javax.management.remote.JMXConnector;

/** Snapshots of the usual size and of ten times that, each in a new exactly-once worker with a 256 MB heap. */
final class ScaleRuns {
    private static final String TABLE = "Snapshot in a 256 MB worker";
    private static final int DOCUMENTS_IN_COLLECTION = 10;
    private static final int HEAP_SAMPLES = 10;

    /** Headwater still keeps a topic and a schema for each collection, but the worker's producer sees only one topic. */
    private static final Map<String, String> ONE_TOPIC = Map.of(
            "transforms", "one",
            "transforms.one.type", "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.one.regex", "(.*\\.tenant)\\d+",
            "transforms.one.replacement", "$1");

    private ScaleRuns() {}

    static void documents(Bench bench) {
        int written = 0;
        for (int documents : new int[] {100_000, 1_000_000}) {
            bench.mongodb().insert("many", Shape.SMALL, written, documents);
            written = documents;
            snapshot(bench, "%,d documents".formatted(documents), "many", documents, Map.of());
        }
    }

    static void collections(Bench bench) {
        int made = 0;
        for (int collections : new int[] {200, 2000}) {
            for (; made < collections; made++) {
                int first = made * DOCUMENTS_IN_COLLECTION;
                bench.mongodb().insert("tenant" + made, Shape.ORDINARY, first, first + DOCUMENTS_IN_COLLECTION);
            }
            int documents = collections * DOCUMENTS_IN_COLLECTION;
            snapshot(bench, "%,d collections".formatted(collections), "tenant*", documents, Map.of());
            snapshot(
                    bench,
                    "%,d collections, routed to one topic".formatted(collections),
                    "tenant*",
                    documents,
                    ONE_TOPIC);
        }
    }

    private static void snapshot(Bench bench, String row, String include, int documents, Map<String, String> more) {
        Contender contender = Contender.HEADWATER_TYPED;
        Map<String, String> config = contender.mongodb(bench.mongodb().uri(), include, null);
        config.put("offsets.storage.topic", "offsets");
        config.putAll(more);
        try (Broker broker = Broker.start();
                Worker worker = WorkerRuns.spec(broker, contender).heap("256m").start();
                JMXConnector jmx = worker.jmx()) {
            MemoryMXBean memory = ManagementFactory.newPlatformMXBeanProxy(
                    jmx.getMBeanServerConnection(), ManagementFactory.MEMORY_MXBEAN_NAME, MemoryMXBean.class);
            ProcessHandle process = worker.program().handle();
            long cpu = 0;
            long liveHeap = 0;
            long since = Cpu.nanos(process);
            try (Connector connector = WorkerRuns.create(bench, worker, "scale", config);
                    Arrivals arrivals = new Arrivals(broker, connector)) {
                for (int sample = 1; sample <= HEAP_SAMPLES; sample++) {
                    arrivals.await(documents / HEAP_SAMPLES * sample);
                    // The forced collection is no part of the work.
                    cpu += Cpu.nanos(process) - since;
                    liveHeap = Math.max(liveHeap, liveHeap(memory));
                    since = Cpu.nanos(process);
                }
            }
            bench.figures.put(TABLE, row, "Most live heap, MB", liveHeap / 1e6);
            bench.figures.put(TABLE, row, "CPU, s", cpu / 1e9);
            bench.figures.put(TABLE, row, "Largest offset, bytes", largestOffset(broker));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The least of three, since Java 17 skips a forced collection while a thread is in lz4's native code. */
    static long liveHeap(MemoryMXBean memory) {
        long least = Long.MAX_VALUE;
        for (int attempt = 0; attempt < 3; attempt++) {
            memory.gc();
            least = Math.min(least, memory.getHeapMemoryUsage().getUsed());
        }
        return least;
    }

    private static int largestOffset(Broker broker) {
        IntSummaryStatistics sizes = new IntSummaryStatistics();
        try (TopicReader offsets = broker.read("offsets")) {
            offsets.drain(offset ->
                    sizes.accept(offset.isTombstone() ? 0 : offset.value().length()));
        }
        return sizes.getMax();
    }
}
