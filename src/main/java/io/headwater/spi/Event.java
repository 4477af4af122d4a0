package io.headwater.spi;

import io.headwater.model.Change;
import io.headwater.model.Table;
import java.util.List;

/** One entry of a feed. */
public sealed interface Event {
    /** The position just after this event. */
    Position position();

    /**
     * A write. It is several changes where it moves a row to another key, or shows in several tables.
     *
     * @param superseded deletes that get no record, but must keep a snapshot from sending their rows
     */
    record Write(Position position, List<Change> changes, List<Change> superseded) implements Event {
        public Write(Position position, List<Change> changes) {
            this(position, changes, List.of());
        }
    }

    /** A change that can have no record. The log and the status topic get {@code message}, under {@code kind}. */
    record Notice(Position position, Table table, String kind, String message) implements Event {}

    /** Of the splits that share a table, only one {@code announces} its drop. The others just clear their rows. */
    record Drop(Position position, Table table, long commitMillis, boolean announces) implements Event {
        public Drop(Position position, Table table, long commitMillis) {
            this(position, table, commitMillis, true);
        }
    }

    /** A table exists again after its drop, with rows that the feed will not report. It gets a snapshot. */
    record Recreate(Position position, Table table) implements Event {}

    /**
     * A table took another name, in place of any table that had it.
     *
     * @param leaves whether this split captures {@code from}
     * @param arrives whether this split captures {@code to}, which then gets a snapshot
     * @param replaces whether {@code to} existed, and so was dropped
     */
    record Rename(
            Position position,
            Table from,
            Table to,
            boolean leaves,
            boolean arrives,
            boolean replaces,
            long commitMillis)
            implements Event {}

    /** The feed has not reported a table's changes up to here, for a {@code cause} that is a sentence. It gets a snapshot. */
    record Gap(Position position, Table table, String cause) implements Event {}

    /** A table's rows have other identities from here on, for a {@code cause} such as "was sharded". */
    record Rekey(Position position, Table table, String cause) implements Event {}
}
