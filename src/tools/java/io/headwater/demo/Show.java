package io.headwater.demo;

import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Message;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** A scene being played: its database, its connector, its writer, and the consumer of its topics. */
final class Show {
    /** What the page gets. The records are those after the number that it last saw. */
    record View(
            String server,
            String state,
            String problem,
            Map<String, String> config,
            Ledger.Counts counts,
            long number,
            List<Message> records) {}

    private record Numbered(long number, Message message) {}

    final Scene scene;
    final Ledger ledger = new Ledger();
    private final Map<String, Numbered> slots = new LinkedHashMap<>();
    private long number;
    private volatile Map<String, String> shownConfig = Map.of();
    private volatile String state = "STARTING";
    private volatile String problem = "";
    private volatile boolean writing;

    Show(Scene scene) {
        this.scene = scene;
    }

    Path configFile() {
        return Path.of("config", scene.id() + ".json");
    }

    boolean isWriting() {
        return writing;
    }

    /** Runs until something fails, and then says what. */
    void play(CompletableFuture<Cluster> cluster, Map<String, String> settings) {
        try {
            ConnectorFile example = ConnectorFile.read(configFile());
            ConnectorFile file =
                    example.with(Console.step(scene.title(), scene::start)).with(settings);
            Console.say("       " + scene.server());
            shownConfig = withoutSecrets(file.config());
            follow(cluster.join(), file);
        } catch (RuntimeException e) {
            state = "FAILED";
            problem = Demo.reason(e);
            Console.say(scene.title() + " is not running: " + problem);
        }
    }

    synchronized View view(long after) {
        List<Message> records = slots.values().stream()
                .filter(slot -> slot.number() > after)
                .map(Numbered::message)
                .toList();
        String server = shownConfig.isEmpty() ? "" : scene.server();
        return new View(server, state, problem, shownConfig, ledger.counts(Instant.now()), number, records);
    }

    private void follow(Cluster cluster, ConnectorFile file) {
        shownConfig = withoutSecrets(file.on(cluster.broker).config());
        Connector connector = cluster.post(file);
        Pattern rows = Pattern.compile(Pattern.quote(file.config().get("topic.prefix")) + "\\.(?!status$).*");
        try (TopicReader topics = cluster.broker.read(rows)) {
            while (true) {
                topics.drain(this::arrived);
                state = stateOf(cluster, connector);
                if (!state.equals("RUNNING")) {
                    ledger.connectorIsDown(Instant.now());
                }
                Wait.sleep(Duration.ofMillis(200));
            }
        }
    }

    private static String stateOf(Cluster cluster, Connector connector) {
        if (cluster.isDown()) {
            return "WORKER DOWN";
        }
        try {
            Connector.Status status = connector.status();
            status.failure().ifPresent(trace -> {
                throw new IllegalStateException(Demo.causes(trace));
            });
            return status.allAre("RUNNING") ? "RUNNING" : "STARTING";
        } catch (UncheckedIOException killedMeanwhile) {
            return "WORKER DOWN";
        }
    }

    private synchronized void arrived(Message message) {
        Console.print(message);
        if (!message.isTombstone()) {
            scene.writesIn(message).forEach(ledger::arrived);
            slots.remove(scene.slot(message));
            slots.put(scene.slot(message), new Numbered(++number, message));
        }
        // A first record shows that the connector has its position: from here on it owes us every write.
        if (!writing) {
            writing = true;
            Demo.inBackground(scene.title() + "'s writer", () -> {
                while (!state.equals("FAILED")) {
                    scene.write(ledger);
                    Wait.sleep(scene.pace());
                }
            });
        }
    }

    private static Map<String, String> withoutSecrets(Map<String, String> config) {
        Map<String, String> shown = new LinkedHashMap<>(config);
        shown.replaceAll((key, value) -> key.endsWith(".key") || key.endsWith(".password") ? "********" : value);
        return shown;
    }
}
