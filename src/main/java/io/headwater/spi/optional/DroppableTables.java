package io.headwater.spi.optional;

import io.headwater.model.Table;

/** For a {@code Database} whose tables can be dropped while no feed of the connector is watching them. */
public interface DroppableTables {
    /**
     * Whether the settings capture this table, and the database says that it has no rows of it. That a table is not
     * listed proves nothing: for one that the user may not read, this is false.
     */
    boolean isGone(Table table);
}
