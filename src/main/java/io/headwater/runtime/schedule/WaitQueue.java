package io.headwater.runtime.schedule;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The splits that wait for a share of the read budget. They are served in order of arrival, while there is room. */
final class WaitQueue {
    private final Set<WakeupClock.Wakeup> waiting = new LinkedHashSet<>();
    private final BooleanSupplier available;
    private final WakeupClock.Wakeup wakeup;
    private WakeupClock.@Nullable Wakeup served;

    WaitQueue(WakeupClock clock, BooleanSupplier available) {
        this.available = available;
        this.wakeup = clock.wakeup(this::serve);
    }

    /** Whether this split may proceed now. If not, it joins the queue, and is woken when its turn comes. */
    boolean admits(WakeupClock.Wakeup split, boolean isEligible) {
        if (isEligible && (waiting.isEmpty() || split.equals(served)) && available.getAsBoolean()) {
            return true;
        }
        if (waiting.add(split) && served == null) {
            wakeup.wake();
        }
        return false;
    }

    /** Wake this when there may be room again. */
    WakeupClock.Wakeup wakeup() {
        return wakeup;
    }

    private void serve() {
        for (int left = waiting.size(); left > 0 && available.getAsBoolean(); left--) {
            WakeupClock.Wakeup next = waiting.iterator().next();
            waiting.remove(next);
            served = next;
            next.runNow();
            served = null;
        }
    }
}
