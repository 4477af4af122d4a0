package io.headwater.spi.optional;

import io.headwater.config.HeadwaterConfig;

/** For a {@code DatabaseType} with settings that can choose among changes, rather than among rows. */
public interface EventFilter {
    /** Whether these settings do. The topics are then logs of changes, and are never reconciled. */
    boolean filtersEvents(HeadwaterConfig settings);
}
