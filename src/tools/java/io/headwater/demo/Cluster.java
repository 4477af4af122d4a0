package io.headwater.demo;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The demo's broker and its exactly-once worker, which is started again whenever it dies. */
final class Cluster {
    enum State {
        RUNNING,
        WORKER_DOWN,
        /** The broker is dead, or the worker did not come back. */
        BROKEN
    }

    final Broker broker = Console.step("Kafka broker (the first run downloads it)", Broker::start);
    private final Worker worker = Console.step(
            "Connect worker with the zip, exactly-once",
            () -> Worker.on(broker)
                    .exactlyOnce()
                    .heap("1g")
                    .property("config.providers", "env,file")
                    .property(
                            "config.providers.env.class",
                            "org.apache.kafka.common.config.provider.EnvVarConfigProvider")
                    .property(
                            "config.providers.file.class", "org.apache.kafka.common.config.provider.FileConfigProvider")
                    .start());
    private volatile boolean restarting;
    private final AtomicInteger restarts = new AtomicInteger();
    private final Thread supervisor = Demo.inBackground("The worker", this::supervise);

    /** Throws with each refused setting and the reason for it. If the worker dies meanwhile, its successor is asked. */
    Connector create(ConnectorFile file) {
        String step = "PUT " + worker.rest().url() + "/connectors/" + file.name() + "/config";
        return Console.step(step, () -> {
            while (true) {
                Wait.forThis("the worker").until(() -> state() != State.WORKER_DOWN);
                int before = restarts();
                try {
                    return validateAndPut(file.name(), file.on(broker).config());
                } catch (RuntimeException e) {
                    // A process closes its sockets a moment before it is known to be dead.
                    Wait.sleep(Duration.ofSeconds(1));
                    if (restarts() == before && state() != State.WORKER_DOWN) {
                        throw e;
                    }
                }
            }
        });
    }

    State state() {
        if (!broker.program().isAlive() || !supervisor.isAlive()) {
            return State.BROKEN;
        }
        return worker.program().isAlive() && !restarting ? State.RUNNING : State.WORKER_DOWN;
    }

    int restarts() {
        return restarts.get();
    }

    /** SIGKILL. */
    synchronized void killWorker() {
        if (state() == State.RUNNING) {
            worker.kill();
        }
    }

    private Connector validateAndPut(String name, Map<String, String> config) {
        Map<String, List<String>> errors = worker.validate(config);
        if (!errors.isEmpty()) {
            throw new IllegalArgumentException(errors.entrySet().stream()
                    .map(error -> "  " + error.getKey() + ": " + String.join(" ", error.getValue()))
                    .collect(Collectors.joining("\n", "The worker refuses this config:\n", "")));
        }
        Connector connector = worker.connector(name);
        connector.update(config);
        return connector;
    }

    private void supervise() {
        while (true) {
            worker.program().handle().onExit().join();
            restarting = true;
            Console.say("The worker is dead. The databases go on taking writes.");
            Wait.sleep(Duration.ofSeconds(2));
            Console.step("Connect worker, again", () -> {
                worker.restart();
                return worker;
            });
            restarts.incrementAndGet();
            restarting = false;
        }
    }
}
