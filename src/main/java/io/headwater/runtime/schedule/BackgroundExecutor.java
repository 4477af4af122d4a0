package io.headwater.runtime.schedule;

import io.headwater.model.SourceException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs blocking work off the poll thread, retries it during outages, and hands the result back to the poll thread. */
public interface BackgroundExecutor {
    <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed);

    /** For clean-up, whose outcome does not matter. */
    default void runQuietly(Runnable work) {
        run(
                () -> {
                    work.run();
                    return true;
                },
                done -> {},
                failure -> {});
    }

    /** For work whose failure fails the task. */
    default <T> void run(Supplier<T> work, Consumer<T> then) {
        run(work, then, failure -> {
            throw failure;
        });
    }
}
