package io.headwater.spi.optional;

import java.time.Duration;
import java.util.Optional;

/** For a {@code Database} whose feed, under some settings, does not report every change. */
public interface IncompleteFeed {
    /** The default of {@code reconcile.interval}, or nothing if the feed misses no change under these settings. */
    Optional<Duration> defaultReconcileInterval();

    /** Whether creates and updates can go unreported too, and not only deletes. */
    default boolean missesWrites() {
        return false;
    }
}
