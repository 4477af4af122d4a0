package io.headwater.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.rig.Artifacts;
import io.headwater.rig.Connector;
import io.headwater.rig.Ports;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import io.headwater.rig.WorkerSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.remote.JMXConnector;

/** A worker as an operator sees it: through Prometheus's JMX exporter under the shipped rules, and from outside. */
record Watched(Worker worker, int exporterPort) {
    private static Watched shared;

    static Watched start(WorkerSpec spec) {
        int port = Ports.free();
        Path agent = Artifacts.resolve("io.prometheus.jmx:jmx_prometheus_javaagent:1.0.1")
                .get(0);
        return new Watched(
                spec.jvmOption("-javaagent:%s=%s:%d:%s"
                                .formatted(
                                        agent,
                                        Ports.HOST,
                                        port,
                                        Path.of("config/jmx-exporter.yaml").toAbsolutePath()))
                        .property("config.providers", "file")
                        .property(
                                "config.providers.file.class",
                                "org.apache.kafka.common.config.provider.FileConfigProvider")
                        .start(),
                port);
    }

    /** One for all tests of this package, so that no other test's threads are in it. */
    static synchronized Watched shared() {
        if (shared == null) {
            shared = start(Worker.on(Stack.broker()));
        }
        return shared;
    }

    /** A connector's metrics by name, summed over its tasks. */
    Map<String, Double> metrics(Connector connector) {
        return series(connector).stream()
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.indexOf('{')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)),
                        Double::sum));
    }

    /** A connector's lines in the exporter's page. */
    List<String> series(Connector connector) {
        try (InputStream in = URI.create("http://" + Ports.HOST + ":" + exporterPort + "/metrics")
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.contains("{connector=\"" + connector.name() + "\""))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** NaN until the task has it. */
    double metric(Connector connector, String name) {
        return metrics(connector).getOrDefault("headwater_" + name, Double.NaN);
    }

    /** Each thread's name and stack, by its id. */
    Map<Long, String> threads() throws IOException {
        try (JMXConnector jmx = worker.jmx()) {
            ThreadMXBean threads = ManagementFactory.newPlatformMXBeanProxy(
                    jmx.getMBeanServerConnection(), ManagementFactory.THREAD_MXBEAN_NAME, ThreadMXBean.class);
            return Stream.of(threads.getThreadInfo(threads.getAllThreadIds(), 20))
                    .filter(Objects::nonNull)
                    .collect(Collectors.toMap(
                            ThreadInfo::getThreadId,
                            thread -> thread.getThreadName() + " " + List.of(thread.getStackTrace())));
        }
    }

    /** The worker's own open connections to a port, as Linux lists them. */
    long connectionsTo(int port) throws IOException {
        Path process = Path.of("/proc", Long.toString(worker.program().handle().pid()));
        Set<String> sockets = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    sockets.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // It is no connection any more.
                }
            }
        }
        return Files.readAllLines(process.resolve("net/tcp")).stream()
                .map(line -> line.strip().split(" +", -1))
                .filter(fields ->
                        fields[2].endsWith(":%04X".formatted(port)) && sockets.contains("socket:[" + fields[9] + "]"))
                .count();
    }
}
