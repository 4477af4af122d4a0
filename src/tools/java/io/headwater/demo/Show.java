package io.headwater.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Message;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A scene being played: its database, its connectors, its application, and the consumer of its topics. */
final class Show {
    enum State {
        STARTING,
        RUNNING,
        WORKER_DOWN,
        NO_DATABASE,
        FAILED
    }

    /** What the page gets. The records are those after the number that it last saw. */
    record View(
            String server,
            State state,
            String problem,
            Map<String, Map<String, String>> configs,
            Ledger.Counts counts,
            long number,
            List<Consumed> records) {}

    record Consumed(long number, Message message, boolean repair) {}

    private static final int NONE = -1;

    final Scene scene;
    private final Ledger ledger = new Ledger(System::currentTimeMillis);
    private final Map<String, Consumed> slots = new LinkedHashMap<>();
    private long number;
    private volatile Map<String, Map<String, String>> shownConfigs = Map.of();
    private volatile Application application;
    private volatile Cluster cluster;
    private volatile String failure = "";

    /** The worker under which all tasks are known to run, counted in restarts. */
    private volatile int runsUnder = NONE;

    Show(Scene scene) {
        this.scene = scene;
    }

    Path configFile() {
        return Path.of("config", scene.id() + ".json");
    }

    /** Runs until something fails, and then says what. */
    void play(CompletableFuture<Cluster> starting, Function<ConnectorFile, List<ConnectorFile>> connectors) {
        try {
            ConnectorFile example = ConnectorFile.read(configFile());
            List<ConnectorFile> files = connectors.apply(example.with(Console.step(scene.title(), scene::start)));
            Console.say("       " + scene.server());
            cluster = starting.join();
            Map<String, Map<String, String>> configs = new TreeMap<>();
            files.forEach(file -> configs.put(
                    file.name(), withoutSecrets(file.on(cluster.broker).config())));
            shownConfigs = configs;
            follow(files);
        } catch (RuntimeException e) {
            failure = Demo.reason(e);
            Console.say(scene.title() + " is not running: " + failure);
        }
    }

    String press(String button, JsonNode request) {
        if (application == null) {
            throw new IllegalArgumentException("That is not running yet.");
        }
        return scene.press(button, request, ledger);
    }

    synchronized View view(long after) {
        List<Consumed> records =
                slots.values().stream().filter(slot -> slot.number() > after).toList();
        String problem = failure.isEmpty() && application != null ? application.problem() : failure;
        return new View(scene.server(), state(problem), problem, shownConfigs, ledger.counts(), number, records);
    }

    private State state(String problem) {
        if (!problem.isEmpty()) {
            return failure.isEmpty() ? State.NO_DATABASE : State.FAILED;
        }
        if (cluster == null) {
            return State.STARTING;
        }
        return switch (cluster.state()) {
            case BROKEN -> State.FAILED;
            case WORKER_DOWN -> State.WORKER_DOWN;
            case RUNNING -> runsUnder == cluster.restarts() ? State.RUNNING : State.STARTING;
        };
    }

    /**
     * A new worker reports its dead predecessor's tasks as running. So a connector counts as running only once a record
     * of it has arrived under the present worker.
     */
    private void follow(List<ConnectorFile> files) {
        List<Connector> connectors = files.stream().map(cluster::create).toList();
        Pattern rows = Pattern.compile(files.stream()
                .map(file -> Pattern.quote(file.config().get("topic.prefix")))
                .collect(Collectors.joining("|", "(", ")\\.(?!status$).*")));
        Map<String, Integer> workerByPrefix = new HashMap<>();
        try (TopicReader topics = cluster.broker.read(rows)) {
            while (true) {
                int worker = cluster.restarts();
                topics.drain(message -> {
                    arrived(message);
                    workerByPrefix.put(message.topic().split("\\.", 2)[0], worker);
                });
                // A first record shows that a connector has its position: from here on it owes us every write.
                if (application == null && workerByPrefix.size() == files.size()) {
                    application = new Application(scene, ledger);
                }
                boolean delivered =
                        application != null && workerByPrefix.values().stream().allMatch(last -> last == worker);
                runsUnder = allRun(connectors) && delivered ? worker : NONE;
                Wait.sleep(Duration.ofMillis(200));
            }
        }
    }

    private boolean allRun(List<Connector> connectors) {
        if (cluster.state() != Cluster.State.RUNNING) {
            return false;
        }
        try {
            List<Connector.Status> statuses =
                    connectors.stream().map(Connector::status).toList();
            statuses.forEach(status -> status.failure().ifPresent(trace -> {
                throw new IllegalStateException(Demo.causes(trace));
            }));
            return statuses.stream().allMatch(status -> status.allAre("RUNNING"));
        } catch (UncheckedIOException killedMeanwhile) {
            return false;
        }
    }

    private synchronized void arrived(Message message) {
        Console.print(message);
        if (!message.isTombstone()) {
            boolean repair = scene.isRepair(message);
            scene.writesIn(message).forEach(name -> ledger.arrived(name, repair));
            slots.remove(scene.slot(message));
            slots.put(scene.slot(message), new Consumed(++number, message, repair));
        }
    }

    private static Map<String, String> withoutSecrets(Map<String, String> config) {
        Map<String, String> shown = new LinkedHashMap<>(config);
        shown.replaceAll((key, value) -> key.endsWith(".key") || key.endsWith(".password") ? "********" : value);
        return shown;
    }
}
