package io.headwater.spi.optional;

import io.headwater.model.Identity;
import io.headwater.model.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For a {@code Database} in which several splits share one table. Each split may delete only its own rows. */
public interface SharedTables {
    /** Tells which of these splits owns a row. May block; the result does not. */
    RowOwners rowOwners(Table table, List<String> splits);

    interface RowOwners {
        /** Null if the row belongs to none of them. */
        @Nullable
        String splitOf(Identity row);

        /** Whether together they own every row of the table. */
        boolean ownAll();

        /** False once rows are shared out in another way, as after the table was re-created. May block. */
        default boolean isCurrent() {
            return true;
        }
    }
}
