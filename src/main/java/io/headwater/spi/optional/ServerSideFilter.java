package io.headwater.spi.optional;

import io.headwater.model.Table;
import java.util.List;

/** For a {@code Database} whose server drops excluded fields, so that no sample shows them. */
public interface ServerSideFilter {

    /** Whether any of a table's first {@code rows} rows has such a field at this path. */
    boolean hasWithheldField(Table table, List<String> path, int rows);
}
