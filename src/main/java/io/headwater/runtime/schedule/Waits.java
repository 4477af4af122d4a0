package io.headwater.runtime.schedule;

import io.headwater.model.SourceException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Waits that keep the thread's interrupt, which ends any retry that follows. */
public final class Waits {
    private Waits() {}

    public static void sleep(Duration duration) {
        try {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** For clean-up, which goes on whether or not the thread has ended. */
    public static void join(Thread thread, long millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** What to throw in place of an InterruptedException. */
    public static SourceException interrupted() {
        Thread.currentThread().interrupt();
        return SourceException.outage("A read from the database was interrupted.");
    }
}
