package io.headwater.spi;

import io.headwater.model.Table;
import java.util.List;
import java.util.Optional;

/** A connected client, shared by the threads of one task or connector. */
public interface Database extends AutoCloseable {
    /** The work as it stands now, before any {@link Feed#divide division}. Splits that own whole tables
     * follow from the settings alone; others are asked for again every discovery interval. */
    List<Split> splits();

    /** A split that is no longer listed, if that is because its table was dropped, and not left out by the settings. */
    default Optional<Split> ofDroppedTable(String split) {
        return Optional.empty();
    }

    /** Whether such a split's feed has nothing more to say after this position. */
    default boolean isPastDrop(String position) {
        return true;
    }

    /** Every table that exists and that the settings capture, whichever split owns it, in the order to copy them. */
    List<Table> tables();

    /** Whether a split, present or former, owns all or a part of a table. Makes no request. */
    boolean owns(String split, Table table);

    /** A table's copy does not begin while that of a table of an earlier stage is under way. */
    default int snapshotStage(Table table) {
        return 0;
    }

    /** Access to one split, which is from {@link #splits} or {@link Feed#divide}. */
    SplitSource open(String split);

    /** Splits of other settings whose keys overlap this one's, and whose offsets it therefore takes over. */
    default List<String> predecessors(String split) {
        return List.of();
    }

    /**
     * The choice of tables in these settings, as short text for the offset. When it changes, the engine copies the
     * tables that the stored one did not {@link #covers cover}.
     */
    default String scope() {
        return "";
    }

    /** Whether a feed that ran under {@code scope} carried all that the present settings want of this table. */
    default boolean covers(String scope, Table table) {
        return true;
    }

    /** Whether a table's first rows have an excluded field that the server leaves out, so that no sample shows it. */
    default boolean hasWithheldField(Table table, List<String> path, int rows) {
        return false;
    }

    /** Ends every connection and thread within two seconds, calls in progress included. */
    @Override
    void close();
}
