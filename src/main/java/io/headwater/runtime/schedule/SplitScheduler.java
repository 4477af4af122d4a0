package io.headwater.runtime.schedule;

/**
 * How one split waits and runs work.
 *
 * @param wakeup advances this split alone
 * @param background wakes the split after each result
 * @param budget shared with the task's other splits
 */
public record SplitScheduler(WakeupClock.Wakeup wakeup, BackgroundExecutor background, ReadBudget budget) {}
