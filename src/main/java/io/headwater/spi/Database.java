package io.headwater.spi;

import io.headwater.model.Table;
import java.util.List;

/** A connected client, shared by the threads of one task or connector. */
public interface Database extends AutoCloseable {
    /** The splits as they are now, before any is divided. */
    List<Split> splits();

    /** Every existing table that the settings capture, whichever split owns it, in snapshot order. */
    List<Table> tables();

    /** Whether a split, present or former, owns all or a part of a table. Makes no request. */
    boolean owns(String split, Table table);

    /** Opens a split from {@link #splits}, or a successor of a divided one. */
    SplitSource open(String split);

    /** Ends every connection and thread within two seconds, calls in progress included. */
    @Override
    void close();
}
