package io.headwater.spi.optional;

import io.headwater.config.HeadwaterConfig;
import java.util.Set;

/** For a {@code DatabaseType} with settings that can choose among changes, rather than among rows. */
public interface EventFilter {
    /** Whether these settings do for all tables. The topics are then logs of changes, and are never reconciled. */
    default boolean filtersEvents(HeadwaterConfig settings) {
        return false;
    }

    /** The names of single tables for which they do. */
    default Set<String> filteredTables(HeadwaterConfig settings) {
        return Set.of();
    }
}
