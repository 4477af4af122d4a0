package io.headwater.demo;

import io.headwater.rig.Wait;
import java.time.Duration;
import java.time.Instant;

/** Keeps making a scene's writes, and so knows whether its database answers. */
final class Application {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private volatile Instant lastWrite = Instant.now();
    private volatile String error = "";

    Application(Scene scene, Ledger ledger) {
        Demo.inBackground(scene.title() + "'s application", () -> {
            while (true) {
                try {
                    scene.write(ledger);
                    lastWrite = Instant.now();
                    error = "";
                } catch (RuntimeException e) {
                    error = "The database refuses writes: " + Demo.reason(e);
                }
                Wait.sleep(scene.pace());
            }
        });
    }

    /** Empty while all is well. */
    String problem() {
        boolean silent = lastWrite.plus(PATIENCE).isBefore(Instant.now());
        return silent && error.isEmpty() ? "The database does not answer." : error;
    }
}
