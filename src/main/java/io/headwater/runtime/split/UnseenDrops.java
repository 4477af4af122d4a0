package io.headwater.runtime.split;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.HeadwaterConfig.OnDrop;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.WrittenTables;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.reconcile.DroppedTableFinder;
import io.headwater.spi.Database;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.DroppableTables;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The drops that a split's feed will never report: those in a gap, before its start, or of a table that was excluded.
 * They wait in its offset, and are sent ahead of the feed's events. Runs in the background.
 */
record UnseenDrops(
        HeadwaterConfig settings,
        AssignedSplit split,
        Database database,
        SplitSource source,
        SchemaLoader schemas,
        DroppedTableFinder finder) {

    /** Whether the split's only table is gone. */
    boolean includeOwnTable() {
        return split.table() != null && finder.isGone(split.table());
    }

    /** A split of one table has nothing to look for: a dropped table gets a split of its own. */
    List<Table> find(Predicate<Table> unwatched) {
        return split.table() != null
                ? List.of()
                : finder.find(unwatched.and(table -> database.owns(split.id(), table)));
    }

    /**
     * The drops to send, with the schemas loaded that truncate records need.
     *
     * @param stored those that an earlier run found. If such a table is back, all its rows are yet to come in the feed
     */
    List<Table> toSend(List<Table> stored, List<Table> gone, List<Table> listed) {
        List<Table> dropped = Stream.concat(stored.stream(), gone.stream().filter(table -> !listed.contains(table)))
                .distinct()
                .toList();
        if (settings.onDrop() == OnDrop.TRUNCATE) {
            dropped.forEach(table -> schemas.prepare(source, table, Stream::empty));
        }
        return dropped;
    }

    /** Without its topics, a split knows only that some table which has sent rows is no longer listed. */
    void checkGap(WrittenTables written, String gap) {
        OnDrop onDrop = settings.onDrop();
        if (!(database instanceof DroppableTables)
                || split.table() != null
                || new ReconcileConfig(settings).readsTopics()
                || onDrop == OnDrop.ANNOUNCE
                || (onDrop != OnDrop.FAIL && !new StaleRowPolicy(settings).wantsEquality(Table.UNKNOWN))) {
            return;
        }
        if (!written.complete()
                || database.tables().stream().filter(written::contains).count()
                        < written.hashes().size()) {
            throw SourceException.fatal(gap + " A table that has sent rows may have been dropped in the gap, and its"
                    + " topic would keep them. To have that found out, set " + ReconcileConfig.BOOTSTRAP_SERVERS
                    + ", which lets the connector read its topics. To keep the rows, set on.drop=announce.");
        }
    }
}
