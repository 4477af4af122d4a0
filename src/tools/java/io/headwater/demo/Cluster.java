package io.headwater.demo;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The demo's broker and its exactly-once worker. */
final class Cluster {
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
    private final AtomicBoolean down = new AtomicBoolean();
    private final AtomicInteger kills = new AtomicInteger();

    /** Throws with each refused setting and the reason for it. */
    Connector post(ConnectorFile file) {
        return Console.step("POST " + worker.rest().url() + "/connectors: " + file.name(), () -> {
            Map<String, String> config = file.on(broker).config();
            Map<String, List<String>> errors = worker.validate(config);
            if (!errors.isEmpty()) {
                throw new IllegalArgumentException(errors.entrySet().stream()
                        .map(error -> "  " + error.getKey() + ": " + String.join(" ", error.getValue()))
                        .collect(Collectors.joining("\n", "The worker refuses this config:\n", "")));
            }
            return worker.create(file.name(), config);
        });
    }

    boolean isDown() {
        return down.get();
    }

    int kills() {
        return kills.get();
    }

    /** SIGKILL now; a new process follows in the background. */
    void killWorker() {
        if (down.compareAndSet(false, true)) {
            worker.kill();
            kills.incrementAndGet();
            Console.say("The worker was killed. The databases go on taking writes.");
            Demo.inBackground("The worker", () -> {
                Wait.sleep(Duration.ofSeconds(2));
                Console.step("Connect worker, again", () -> {
                    worker.restart();
                    return worker;
                });
                down.set(false);
            });
        }
    }
}
