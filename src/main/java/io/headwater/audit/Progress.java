package io.headwater.audit;

import java.io.PrintStream;
import java.util.concurrent.TimeUnit;

/** Prints the audit's progress. */
final class Progress {
    private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private final PrintStream out;
    private long saidAt = System.nanoTime();

    Progress(PrintStream out) {
        this.out = out;
    }

    void say(String line) {
        saidAt = System.nanoTime();
        out.println(line);
    }

    /** Prints the line only if nothing was printed for five seconds. */
    void still(String line) {
        if (System.nanoTime() - saidAt > EVERY_NANOS) {
            say(line);
        }
    }
}
