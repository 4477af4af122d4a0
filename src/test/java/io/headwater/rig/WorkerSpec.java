package io.headwater.rig;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What kind of worker to start. By default it is an at-least-once distributed one of the latest Kafka (or of {@code KAFKA_WORKER_VERSION}),
 * with the built zip,
 * JsonConverter without embedded schemas, and offsets stored every second. Workers of one spec form one group.
 */
public final class WorkerSpec {
    private final Broker broker;
    private final String group = "connect-" + UUID.randomUUID().toString().substring(0, 8);
    private final Map<String, String> overrides = new HashMap<>();
    private final List<Path> plugins = new ArrayList<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private final List<String> variables = new ArrayList<>();
    private List<String> compiler = Program.QUICK_JVM;
    private String version = System.getenv().getOrDefault("KAFKA_WORKER_VERSION", KafkaJars.LATEST);
    private String heap = "512m";
    private Supplier<Path> headwater = Plugins::headwater;
    private boolean standalone;
    private int launched;

    WorkerSpec(Broker broker) {
        this.broker = broker;
    }

    public WorkerSpec exactlyOnce() {
        return property("exactly.once.source.support", "enabled");
    }

    /** It keeps offsets in a file, and forgets its connectors when it ends. */
    public WorkerSpec standalone() {
        standalone = true;
        return this;
    }

    /** Kafka's, as in {@code 3.9.2}. */
    public WorkerSpec version(String version) {
        this.version = version;
        return this;
    }

    /** As in {@code 256m}. */
    public WorkerSpec heap(String heap) {
        this.heap = heap;
        return this;
    }

    /** Takes Headwater from this entry, in place of the built zip. */
    public WorkerSpec headwater(Path entry) {
        headwater = () -> entry;
        return this;
    }

    /** Adds an entry from {@link Plugins} to the plugin path. */
    public WorkerSpec plugin(Path entry) {
        plugins.add(entry);
        return this;
    }

    public WorkerSpec property(String name, String value) {
        overrides.put(name, value);
        return this;
    }

    /** Sets an environment variable. */
    public WorkerSpec variable(String name, String value) {
        variables.add(name + "=" + value);
        return this;
    }

    public WorkerSpec jvmOption(String option) {
        jvmOptions.add(option);
        return this;
    }

    /** For measuring: the compilers and the collector that Kafka's own scripts give a worker. */
    public WorkerSpec productionJvm() {
        compiler = List.of("-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35");
        return this;
    }

    /** A path that answers once the worker takes connectors. {@code /health} came with Kafka 3.9. */
    String readinessPath() {
        return version.matches("3\\.[0-8]\\..*") ? "/connectors" : "/health";
    }

    /** Starts a worker, and waits until it takes connectors. */
    public Worker start() {
        return launch().awaitReady();
    }

    /** Starts a worker without waiting for it. */
    public Worker launch() {
        int port = Ports.free();
        Path folder = Scratch.folder("worker");
        Path file = Scratch.write(folder.resolve("worker.properties"), settings(port, folder));
        List<String> options = new ArrayList<>(compiler);
        options.addAll(List.of("-Xms128m", "-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError"));
        options.addAll(List.of(KafkaJars.logging(version, "INFO"), "-Djava.rmi.server.hostname=" + Ports.HOST));
        TestCertificates.trustProperties().forEach((name, value) -> options.add("-D" + name + "=" + value));
        options.addAll(jvmOptions);
        String main = "org.apache.kafka.connect.cli." + (standalone ? "ConnectStandalone" : "ConnectDistributed");
        String classpath = KafkaJars.classpath("connect-runtime", version);
        List<String> command = new ArrayList<>(List.of("env"));
        command.addAll(variables);
        command.addAll(Program.java(options, classpath, main, file.toString()));
        launched++;
        return new Worker(this, Program.start("worker", command), port);
    }

    /**
     * A worker that was killed in the middle of a commit leaves a transaction open on the offsets topic, and no worker
     * can start until the broker aborts it, a minute later. Where that worker was its group's only one, this spares
     * the minute.
     */
    void expireOpenOffsetCommits() {
        if (launched == 1
                && overrides.containsKey("exactly.once.source.support")
                && broker.program().isAlive()) {
            broker.abortTransactionsOn(overrides.getOrDefault("offset.storage.topic", group + "-offset"));
        }
    }

    private Map<String, String> settings(int port, Path folder) {
        List<Path> pluginPath = new ArrayList<>(plugins);
        pluginPath.add(0, headwater.get());
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", broker.bootstrapServers());
        settings.put("listeners", "http://" + Ports.HOST + ":" + port);
        settings.put("plugin.path", pluginPath.stream().map(Path::toString).collect(Collectors.joining(",")));
        settings.put("plugin.discovery", "service_load");
        settings.put("offset.flush.interval.ms", "1000");
        for (String part : List.of("key", "value")) {
            settings.put(part + ".converter", "org.apache.kafka.connect.json.JsonConverter");
            settings.put(part + ".converter.schemas.enable", "false");
        }
        if (standalone) {
            settings.put(
                    "offset.storage.file.filename", folder.resolve("offsets").toString());
        } else {
            settings.put("group.id", group);
            for (String store : List.of("config", "offset", "status")) {
                settings.put(store + ".storage.topic", group + "-" + store);
                settings.put(store + ".storage.replication.factor", "1");
            }
            settings.put("offset.storage.partitions", "1");
            settings.put("status.storage.partitions", "1");
            // The group lets go of a killed worker in about the time that its successor takes to start.
            settings.put("session.timeout.ms", "6000");
            settings.put("heartbeat.interval.ms", "500");
            settings.put("scheduled.rebalance.max.delay.ms", "0");
        }
        settings.putAll(overrides);
        return settings;
    }
}
