package io.headwater.runtime.emit;

import io.headwater.offset.StoredOffsets;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Waits until the offset reader returns offsets that were sent. Nothing else proves that a worker has stored them. One
 * read checks all that a task waits for.
 */
public final class OffsetCommitBarrier {
    private static final long FIRST_PAUSE_MILLIS = 5;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private record AwaitedOffset(Predicate<Map<String, Object>> isStored, Runnable then) {}

    private final StoredOffsets offsets;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;
    private final Map<Map<String, String>, AwaitedOffset> awaited = new HashMap<>();
    private long pause;
    private long checkAt;
    private boolean checking;
    private boolean failed;

    public OffsetCommitBarrier(StoredOffsets offsets, BackgroundExecutor background, WakeupClock clock) {
        this.offsets = offsets;
        this.wakeup = clock.wakeup(this::checkIfDue);
        this.background = wakeup.wakingAfter(background);
    }

    /** Replaces any earlier wait for the same source partition. */
    public void await(Map<String, String> partition, Predicate<Map<String, Object>> isStored, Runnable then) {
        long soon = wakeup.now() + FIRST_PAUSE_MILLIS;
        checkAt = awaited.isEmpty() ? soon : Math.min(checkAt, soon);
        pause = FIRST_PAUSE_MILLIS;
        awaited.put(partition, new AwaitedOffset(isStored, then));
        wakeup.wake();
    }

    /** Whether reading the offsets has failed for good, so that no wait will end. */
    public boolean hasFailed() {
        return failed;
    }

    private void checkIfDue() {
        if (checking || awaited.isEmpty() || !wakeup.isDue(checkAt)) {
            return;
        }
        checking = true;
        List<Map<String, String>> partitions = List.copyOf(awaited.keySet());
        background.run(
                () -> offsets.read(partitions),
                found -> {
                    checking = false;
                    pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 3 / 2);
                    checkAt = wakeup.now() + pause;
                    found.forEach(this::compare);
                },
                failure -> {
                    failed = true;
                    throw failure;
                });
    }

    private void compare(Map<String, String> partition, Map<String, Object> stored) {
        AwaitedOffset wait = awaited.get(partition);
        if (wait != null && wait.isStored.test(stored)) {
            awaited.remove(partition);
            wait.then.run();
        }
    }
}
