package io.headwater.engine.read;

import io.headwater.engine.offset.StoredOffsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Waits until the offset reader returns offsets that were sent. Nothing else proves that a worker has stored them. One
 * read checks all that a task waits for.
 */
final class StoreWait {
    private static final long FIRST_PAUSE_MILLIS = 5;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private record Awaited(Predicate<Map<String, Object>> isStored, Runnable then) {}

    private final StoredOffsets offsets;
    private final Agenda.Alarm alarm;
    private final Background background;
    private final Map<Map<String, String>, Awaited> awaited = new HashMap<>();
    private long pause;
    private long checkAt;
    private boolean checking;
    private boolean failed;

    StoreWait(StoredOffsets offsets, Background background, Agenda agenda) {
        this.offsets = offsets;
        this.alarm = agenda.alarm(this::checkIfDue);
        this.background = alarm.ringingAfter(background);
    }

    /** Replaces any earlier wait for the same source partition. */
    void await(Map<String, String> partition, Predicate<Map<String, Object>> isStored, Runnable then) {
        long soon = alarm.now() + FIRST_PAUSE_MILLIS;
        checkAt = awaited.isEmpty() ? soon : Math.min(checkAt, soon);
        pause = FIRST_PAUSE_MILLIS;
        awaited.put(partition, new Awaited(isStored, then));
        alarm.ring();
    }

    /** Whether the offset reader was given up on, so that no wait will end. */
    boolean hasFailed() {
        return failed;
    }

    private void checkIfDue() {
        if (checking || awaited.isEmpty() || !alarm.isDue(checkAt)) {
            return;
        }
        checking = true;
        List<Map<String, String>> partitions = List.copyOf(awaited.keySet());
        background.run(
                () -> offsets.read(partitions),
                found -> {
                    checking = false;
                    pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 3 / 2);
                    checkAt = alarm.now() + pause;
                    found.forEach(this::compare);
                },
                failure -> {
                    failed = true;
                    throw failure;
                });
    }

    private void compare(Map<String, String> partition, Map<String, Object> stored) {
        Awaited wait = awaited.get(partition);
        if (wait != null && wait.isStored.test(stored)) {
            awaited.remove(partition);
            wait.then.run();
        }
    }
}
