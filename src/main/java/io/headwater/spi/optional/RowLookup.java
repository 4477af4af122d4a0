package io.headwater.spi.optional;

import io.headwater.model.Change;
import io.headwater.model.Table;
import java.util.List;

/** For a {@code SplitSource} whose feed gives partial updates. A snapshot row that one overtakes is read again. */
public interface RowLookup {

    /** Reads rows again, leaving out those that are gone. Each is at least as new as all that the source's feed has returned. */
    List<Change> readAgain(Table table, List<Change> rows);
}
