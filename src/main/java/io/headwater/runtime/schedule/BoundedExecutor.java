package io.headwater.runtime.schedule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs in order of arrival, a bounded number at a time. A job that is slow stops counting, up to a hard limit, so
 * that calls that hang do not keep the others waiting.
 */
final class BoundedExecutor {
    static final int BUSY_THREADS = 32;
    static final int MOST_THREADS = 128;
    private static final long SLOW_MILLIS = 250;

    private final Executor threads;
    private final ScheduledExecutorService timer;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private final Map<Thread, Long> startedNanos = new HashMap<>();
    private int running;
    private int limit = BUSY_THREADS;
    private boolean reviewing;

    /** @param threads starts each task at once */
    BoundedExecutor(Executor threads, ScheduledExecutorService timer) {
        this.threads = threads;
        this.timer = timer;
    }

    synchronized void submit(Runnable job) {
        waiting.add(job);
        startWaiting();
    }

    synchronized void discardWaiting() {
        waiting.clear();
    }

    private void startWaiting() {
        while (!waiting.isEmpty() && running < limit) {
            Runnable first = waiting.remove();
            running++;
            threads.execute(() -> work(first));
        }
        if (!reviewing && (!waiting.isEmpty() || limit > BUSY_THREADS)) {
            reviewing = true;
            var unused = timer.schedule(this::review, SLOW_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void review() {
        long slowIfBefore = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(SLOW_MILLIS);
        long slow = startedNanos.values().stream()
                .filter(started -> started - slowIfBefore <= 0)
                .count();
        limit = (int) Math.min(MOST_THREADS, BUSY_THREADS + slow);
        reviewing = false;
        startWaiting();
    }

    private void work(Runnable first) {
        for (Runnable job = first; job != null; job = next()) {
            noteStart();
            job.run();
        }
    }

    private synchronized void noteStart() {
        startedNanos.put(Thread.currentThread(), System.nanoTime());
    }

    private synchronized @Nullable Runnable next() {
        startedNanos.remove(Thread.currentThread());
        Runnable job = running > limit ? null : waiting.poll();
        running -= job == null ? 1 : 0;
        return job;
    }
}
