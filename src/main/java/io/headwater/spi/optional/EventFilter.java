package io.headwater.spi.optional;

import io.headwater.config.HeadwaterConfig;
import java.util.Set;

/** For a {@code DatabaseType} with settings that can choose among changes, rather than among rows. */
public interface EventFilter {
    /** Stands for all tables, since no table has this name. */
    String EVERY_TABLE = "";

    /** The names of the tables for which they do. Their topics are logs of changes, and are never reconciled. */
    Set<String> filteredTables(HeadwaterConfig settings);
}
