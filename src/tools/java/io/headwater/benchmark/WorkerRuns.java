package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Plugins;
import io.headwater.rig.Program;
import io.headwater.rig.Scratch;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.rig.WorkerSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** MongoDB through a whole exactly-once worker into a real broker. Each contender has a worker of its own. */
final class WorkerRuns {
    static final String WORKER = "Whole worker, exactly-once, 1 KB";

    /** Every contender gets these, as the examples in {@code config/} do. */
    private static final Map<String, String> PRODUCER = Map.of(
            "producer.override.batch.size", "262144",
            "producer.override.compression.type", "lz4");

    private static final Duration WARM_UP = Duration.ofSeconds(16);
    private static final int BULK_WRITES = 20_000;

    private final Bench bench;
    private final Broker broker;
    private final Worker worker;
    private final Contender contender;

    private WorkerRuns(Bench bench, Broker broker, Worker worker, Contender contender) {
        this.bench = bench;
        this.broker = broker;
        this.worker = worker;
        this.contender = contender;
    }

    /** Debezium's typed records cost more than the official connector's, so they are not run here. */
    static void run(Bench bench) {
        List<Scenario> scenarios = bench.options.scenarios();
        bench.endJvms();
        try (Broker broker = Broker.start()) {
            if (scenarios.contains(Scenario.WORKER)) {
                eachInBulk(bench, broker);
            }
            if (scenarios.contains(Scenario.LATENCY)) {
                allAtALightRate(bench, broker);
            }
        }
    }

    private static void eachInBulk(Bench bench, Broker broker) {
        for (Contender contender : bench.options.among(
                Contender.HEADWATER_JSON,
                Contender.HEADWATER_TYPED,
                Contender.OFFICIAL_JSON,
                Contender.OFFICIAL_TYPED,
                Contender.DEBEZIUM_JSON)) {
            try (Worker worker = start(broker, contender)) {
                WorkerRuns runs = new WorkerRuns(bench, broker, worker, contender);
                runs.warmUp();
                runs.throughput();
                if (contender == Contender.HEADWATER_JSON) {
                    new ProducerRuns(bench, broker, worker).run();
                }
            }
        }
    }

    private static void allAtALightRate(Bench bench, Broker broker) {
        Map<Contender, Worker> workers = new LinkedHashMap<>();
        try {
            for (Contender contender : bench.options.among(
                    Contender.HEADWATER_JSON,
                    Contender.HEADWATER_TYPED,
                    Contender.OFFICIAL_JSON,
                    Contender.DEBEZIUM_JSON)) {
                Worker worker = start(broker, contender);
                workers.put(contender, worker);
                new WorkerRuns(bench, broker, worker, contender).warmUp();
            }
            LatencyRuns.run(bench, broker, workers);
        } finally {
            workers.values().forEach(Worker::close);
        }
    }

    static Worker start(Broker broker, Contender contender) {
        return spec(broker, contender)
                .heap("1g")
                .jvmOption("-Xms1g")
                .jvmOption("-XX:+AlwaysPreTouch")
                .start();
    }

    static WorkerSpec spec(Broker broker, Contender contender) {
        WorkerSpec spec = Worker.on(broker)
                .version(Contender.KAFKA)
                .exactlyOnce()
                .productionJvm()
                .jvmOption(Cpu.KEEP_COMPILER_THREADS);
        if (contender.isOfficial()) {
            spec.plugin(withManifest(Plugins.fromMaven(Contender.OFFICIAL)));
        } else if (contender.isDebezium()) {
            spec.plugin(Plugins.fromMaven(Contender.DEBEZIUM));
        }
        return spec;
    }

    static Connector create(Bench bench, Worker worker, String name, Map<String, String> settings) {
        Map<String, String> config = new HashMap<>(PRODUCER);
        config.putAll(settings);
        config.putAll(Map.of(
                "name",
                name,
                "topic.prefix",
                name,
                "topic.creation.default.partitions",
                "1",
                "topic.creation.default.replication.factor",
                "1"));
        config.putAll(bench.options.workerSettings());
        return worker.create(name, config).awaitRunning();
    }

    private void warmUp() {
        Instant start = bench.mongodb().inserts(Shape.ORDINARY);
        try (LoopingProxy proxy = bench.mongodb().loopingProxy();
                Connector connector = create(
                        bench,
                        worker,
                        contender + "-warm-up",
                        contender.mongodb(proxy.uri(), Shape.ORDINARY.collection(), start))) {
            Wait.sleep(WARM_UP);
            if (bench.options.profile()) {
                profile();
            }
            connector.stop();
        }
    }

    private void profile() {
        Path file = Benchmark.OUTPUT.resolve("worker-" + contender + ".jfr").toAbsolutePath();
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String pid = Long.toString(worker.program().handle().pid());
        Program.run("jcmd", List.of(jcmd, pid, "JFR.start", "settings=profile", "duration=10s", "filename=" + file));
        Wait.sleep(Duration.ofSeconds(12));
    }

    /** A first document shows that the connector is up. Then the count begins, and the rest are written in bulk. */
    private void throughput() {
        String name = contender + "-bulk";
        int documents = BULK_WRITES;
        try (Connector connector = follow(bench, worker, contender, name, Map.of());
                Arrivals arrivals = new Arrivals(broker, connector)) {
            arrivals.await(1);
            long cpu = Cpu.nanos(worker.program().handle());
            bench.mongodb().insert(name, Shape.ORDINARY, 1, 1 + documents);
            arrivals.await(1 + documents);
            cpu = Cpu.nanos(worker.program().handle()) - cpu;
            bench.figures.put(Figures.CPU, WORKER, contender.label, cpu / 1e3 / documents);
            connector.stop();
        }
    }

    /** Follows a new collection of this name, which holds document 0. */
    static Connector follow(Bench bench, Worker worker, Contender contender, String name, Map<String, String> more) {
        Instant start = Backlogs.nextSecond();
        bench.mongodb().insert(name, Shape.ORDINARY, 0, 1);
        Map<String, String> config = contender.mongodb(bench.mongodb().uri(), name, start);
        config.putAll(more);
        return create(bench, worker, name, config);
    }

    /** The official connector ships no ServiceLoader manifest, and the rig's workers don't scan for plugins. */
    private static Path withManifest(Path entry) {
        try (FileSystem jar =
                FileSystems.newFileSystem(entry.resolve("plugin/manifest.jar"), Map.of("create", "true"))) {
            Path services = Files.createDirectories(jar.getPath("META-INF", "services"));
            Scratch.write(
                    services.resolve("org.apache.kafka.connect.source.SourceConnector"), Contender.OFFICIAL_CLASS);
            return entry;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
