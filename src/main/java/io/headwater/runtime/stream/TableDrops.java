package io.headwater.runtime.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.spi.Event;
import java.util.ArrayList;
import java.util.List;

/** Which tables a drop or a rename empties, and what {@code on.drop} does about them. */
final class TableDrops {
    private TableDrops() {}

    /** The captured tables that lose all their rows in this event. */
    static List<Table> of(Event event) {
        List<Table> tables = new ArrayList<>();
        if (event instanceof Event.Drop drop) {
            tables.add(drop.table());
        } else if (event instanceof Event.Rename rename) {
            if (rename.leaves()) {
                tables.add(rename.from());
            }
            if (rename.arrives() && rename.replaces()) {
                tables.add(rename.to());
            }
        }
        return tables;
    }

    /** The tables that get a truncate record, beside the announcement. Throws if {@code on.drop} asks for that. */
    static List<Table> truncated(Event event, String what, HeadwaterConfig.OnDrop onDrop) {
        List<Table> tables = of(event);
        if (onDrop == HeadwaterConfig.OnDrop.FAIL && !tables.isEmpty()) {
            throw SourceException.fatal(what + " The topic of " + tables.get(0) + " still holds its rows, and"
                    + " on.drop=fail. To go on, set on.drop to delete or announce and restart the task.");
        }
        return onDrop == HeadwaterConfig.OnDrop.TRUNCATE ? tables : List.of();
    }
}
