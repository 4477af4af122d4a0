package io.headwater.runtime.schedule;

import io.headwater.model.SourceException;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The poll thread's clock and timers. Only what is due runs, so a result costs the same however many splits there are. */
public final class WakeupClock {
    private static final long AT_ONCE = Long.MIN_VALUE;
    private static final long NEVER = Long.MAX_VALUE;
    private static final long SOON_MILLIS = 10;

    private final LongSupplier millis;
    private final NavigableSet<Wakeup> pending = new TreeSet<>(
            Comparator.<Wakeup>comparingLong(wakeup -> wakeup.time).thenComparingLong(wakeup -> wakeup.order));
    private long timesSet;

    /** The clock must be monotonic. */
    public WakeupClock(LongSupplier millis) {
        this.millis = millis;
    }

    public long now() {
        return millis.getAsLong();
    }

    public Wakeup wakeup(Runnable owner) {
        return new Wakeup(owner);
    }

    /** Runs the owners of the wakeups that are due, including any that become due meanwhile. */
    public void runDue() {
        long now = now();
        while (!pending.isEmpty() && pending.first().time <= now) {
            pending.first().runNow();
        }
    }

    /** How long the poll thread may wait before the next wakeup is due. */
    public long millisToNext(long limit) {
        long now = now();
        return pending.isEmpty() ? limit : Math.min(limit, Math.max(now, pending.first().time) - now);
    }

    /**
     * A one-shot timer that runs its owner at the earliest time requested. An owner that must wait further sets it
     * again.
     */
    public final class Wakeup {
        private final Runnable owner;
        private long time = NEVER;
        private long order;

        private Wakeup(Runnable owner) {
            this.owner = owner;
        }

        public long now() {
            return WakeupClock.this.now();
        }

        /** Whether the time has come. If not, the owner runs again when it has. */
        public boolean isDue(long when) {
            if (when <= now()) {
                return true;
            }
            setFor(when);
            return false;
        }

        /** For an owner that waits for a record to be settled. The worker's threads do that, and cannot wake the poll thread. */
        public void wakeSoon() {
            setFor(now() + SOON_MILLIS);
        }

        /** Has the owner run again before the poll thread next waits. */
        public void wake() {
            setFor(AT_ONCE);
        }

        void runNow() {
            pending.remove(this);
            time = NEVER;
            owner.run();
        }

        /** An executor that wakes the owner after each job's result or failure. */
        public BackgroundExecutor wakingAfter(BackgroundExecutor jobs) {
            return new BackgroundExecutor() {
                @Override
                public <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
                    jobs.run(work, then.andThen(result -> wake()), failed.andThen(failure -> wake()));
                }
            };
        }

        private void setFor(long when) {
            if (when < time) {
                pending.remove(this);
                time = when;
                order = ++timesSet;
                pending.add(this);
            }
        }
    }
}
