package io.headwater.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A real Connect worker in a JVM of its own, on Kafka's stock class path, with the built zip on its plugin path. */
public final class Worker implements AutoCloseable {
    private final WorkerSpec spec;
    private final Program program;
    private final Rest rest;
    private final int port;
    private final Map<Long, Integer> jmxPortByPid = new HashMap<>();

    Worker(WorkerSpec spec, Program program, int port) {
        this.spec = spec;
        this.program = program;
        this.port = port;
        this.rest = new Rest("http://" + id());
    }

    /** As in {@code Worker.on(broker).exactlyOnce().heap("256m").start()}. */
    public static WorkerSpec on(Broker broker) {
        return new WorkerSpec(broker);
    }

    public Worker awaitReady() {
        program.await(
                "serve", () -> Ports.isListening(port) && rest.attempt("GET", spec.readinessPath(), null) != null);
        return this;
    }

    /** As task states name it. */
    public String id() {
        return Ports.HOST + ":" + port;
    }

    public Rest rest() {
        return rest;
    }

    /** POSTs a connector. A config that does not validate throws {@link Rest.Refused}. */
    public Connector create(String name, Map<String, String> config) {
        rest.call("POST", "/connectors", Map.of("name", name, "config", config));
        return connector(name);
    }

    /** The same, but STOPPED, so that its offsets can be set before it runs. */
    public Connector createStopped(String name, Map<String, String> config) {
        rest.call("POST", "/connectors", Map.of("name", name, "config", config, "initial_state", "STOPPED"));
        return connector(name);
    }

    /** A connector of this worker's group, as seen through this worker. */
    public Connector connector(String name) {
        return new Connector(rest, name);
    }

    /** The errors that {@code validate} reports, by setting: empty for a good config. */
    public Map<String, List<String>> validate(Map<String, String> config) {
        Map<String, String> named = new HashMap<>(config);
        named.putIfAbsent("name", "validation");
        String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
        Map<String, List<String>> errors = new TreeMap<>();
        for (JsonNode setting : rest.call("PUT", path, named).path("configs")) {
            for (JsonNode error : setting.at("/value/errors")) {
                errors.computeIfAbsent(setting.at("/value/name").asText(), name -> new ArrayList<>())
                        .add(error.asText());
            }
        }
        return errors;
    }

    /** SIGKILL. */
    public void kill() {
        program.kill();
    }

    /** Kills it if it runs, and brings it back under the same id. */
    public void restart() {
        program.kill();
        spec.expireOpenOffsetCommits();
        program.start();
        awaitReady();
    }

    /** Its log at level INFO, over all its starts. */
    public String log() {
        return program.log();
    }

    public Program program() {
        return program;
    }

    /** A new connection to its MBeans, for the caller to close. The agent starts at first use, on loopback. */
    @SuppressWarnings("BanJNDI") // The other end is the rig's own child process.
    public synchronized JMXConnector jmx() throws IOException {
        long pid = program.handle().pid();
        if (!jmxPortByPid.containsKey(pid)) {
            jmxPortByPid.put(pid, startJmxAgent(pid));
        }
        return JMXConnectorFactory.connect(new JMXServiceURL(
                "service:jmx:rmi:///jndi/rmi://" + Ports.HOST + ":" + jmxPortByPid.get(pid) + "/jmxrmi"));
    }

    @Override
    public void close() {
        program.close();
    }

    private static int startJmxAgent(long pid) throws IOException {
        int port = Ports.free();
        Properties agent = new Properties();
        Map.of("host", Ports.HOST, "port", "" + port, "rmi.port", "" + port, "authenticate", "false", "ssl", "false")
                .forEach((name, value) -> agent.put("com.sun.management.jmxremote." + name, value));
        try {
            VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
            jvm.startManagementAgent(agent);
            jvm.detach();
        } catch (AttachNotSupportedException e) {
            throw new IOException(e);
        }
        // A killed JVM would leave the socket of the attachment behind.
        Files.deleteIfExists(Path.of("/tmp", ".java_pid" + pid));
        return port;
    }
}
