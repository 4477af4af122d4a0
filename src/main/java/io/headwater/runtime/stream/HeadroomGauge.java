package io.headwater.runtime.stream;

import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.schedule.SplitScheduler;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.ExpiringPositions;
import java.time.Duration;
import java.util.Optional;

/** Asks the database every minute how long the split's position stays valid, for {@code headroom-seconds}. */
public final class HeadroomGauge {
    private static final long EVERY_MILLIS = 60_000;

    private final SplitSource source;
    private final TaskActivity.SplitActivity activity;
    private final SplitScheduler scheduler;
    private long dueAt = Long.MIN_VALUE;

    public HeadroomGauge(SplitSource source, TaskActivity.SplitActivity activity, SplitScheduler scheduler) {
        this.source = source;
        this.activity = activity;
        this.scheduler = scheduler;
    }

    public void measureIfDue(Position position) {
        if (source instanceof ExpiringPositions expiring && scheduler.wakeup().now() >= dueAt) {
            dueAt = Long.MAX_VALUE;
            // A metric is no reason to stop the task. A real fault also fails the feed.
            scheduler
                    .background()
                    .run(
                            () -> expiring.headroom(position.text()),
                            this::measured,
                            failure -> measured(Optional.empty()));
        }
    }

    private void measured(Optional<Duration> headroom) {
        activity.measured(headroom);
        dueAt = scheduler.wakeup().now() + EVERY_MILLIS;
    }
}
