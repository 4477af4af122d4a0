package io.headwater.runtime.schedule;

import io.headwater.model.SourceException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link BackgroundExecutor} of a real task. Its threads are bounded however many splits it has. A job holds no
 * thread between attempts, and retries have an executor of their own, so an outage of some splits does not starve the
 * others.
 */
public final class TaskThreads implements BackgroundExecutor {
    private final BlockingQueue<Runnable> outcomes = new LinkedBlockingQueue<>();
    private final ExecutorService pool;
    private final ScheduledExecutorService timer;
    private final BoundedExecutor firstAttempts;
    private final BoundedExecutor laterAttempts;
    private final Retry retry;

    public TaskThreads(String name, Retry retry) {
        this.pool = Executors.newCachedThreadPool(daemons(name));
        this.timer = Executors.newSingleThreadScheduledExecutor(daemons(name + "-timer"));
        this.firstAttempts = new BoundedExecutor(pool, timer);
        this.laterAttempts = new BoundedExecutor(pool, timer);
        this.retry = retry;
    }

    /** Daemon threads that load classes from the plugin, as the drivers expect. */
    public static ThreadFactory daemons(String name) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = new Thread(work, "headwater-" + name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(TaskThreads.class.getClassLoader());
            return thread;
        };
    }

    @Override
    public <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
        firstAttempts.submit(() -> attempt(retry.begin(), work, then, failed));
    }

    private <T> void attempt(Retry.Call call, Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
        try {
            Runnable again = () -> laterAttempts.submit(() -> attempt(call, work, then, failed));
            call.attempt(work, result -> outcomes.add(() -> then.accept(result)))
                    .ifPresent(pause -> {
                        var unused = timer.schedule(again, pause.toMillis(), TimeUnit.MILLISECONDS);
                    });
        } catch (SourceException e) {
            outcomes.add(() -> failed.accept(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error e) {
            // A job that vanished would leave the task running and silent.
            outcomes.add(() -> {
                throw e;
            });
        }
    }

    /** The next outcome to apply on the poll thread, or null if none came in time. */
    public @Nullable Runnable next(long waitMillis) throws InterruptedException {
        return outcomes.poll(waitMillis, TimeUnit.MILLISECONDS);
    }

    public int ready() {
        return outcomes.size();
    }

    /** Interrupts every job, runs {@code closing}, and waits for both for less than a worker gives a task to stop. */
    public void stop(Runnable closing) {
        timer.shutdownNow();
        firstAttempts.discardWaiting();
        laterAttempts.discardWaiting();
        pool.shutdownNow();
        Thread closer = daemons("closing").newThread(closing);
        closer.start();
        try {
            closer.join(2500);
            pool.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
