package io.headwater.neo4j.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.neo4j.client.Neo4jErrors;
import io.headwater.neo4j.config.ChangeFilter;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Converts events into one table's changes: an entity that enters the table is created, and one that leaves it is
 * deleted.
 *
 * @param keyPaths its {@code key.fields}. A DIFF update has no row, but tells them if they are keys
 */
public record Neo4jEventReader(
        Table table, Selection selection, HeadwaterConfig.Updates updates, List<List<String>> keyPaths) {
    /**
     * Whether {@link #change} needs a lookup, because a DIFF update moves the entity into the table without reporting
     * all of it.
     */
    boolean needsLookup(Neo4jEvent event) {
        Entity after = event.after();
        if (after == null || !after.partial() || !selection.filter().admits(event.transaction())) {
            return false;
        }
        Neo4jRow is = rowAfter(event);
        return is != null && isNew(selection.row(event.before()), is);
    }

    /** Whether a node enters the table here, and must come first: Neo4j's sink drops a relationship without its ends. */
    boolean entersAheadOfRelationships(Neo4jEvent event) {
        return selection.showsKeys()
                && !event.isPartial()
                && selection.row(event.before()) == null
                && selection.row(event.after()) != null;
    }

    /** The event's change to this table, if it makes one that passes the filter. */
    @Nullable
    Change change(Neo4jEvent event, Map<String, Entity> lookedUp) {
        ChangeFilter filter = selection.filter();
        if (!filter.admits(event.transaction())) {
            return null;
        }
        Neo4jRow was = selection.row(event.before());
        Neo4jRow is = rowAfter(event);
        if (is == null) {
            return was == null || !filter.operations().contains(Operation.DELETE)
                    ? null
                    : change(event, Operation.DELETE, was, null, null);
        }
        if (was == null) {
            return filter.operations().contains(Operation.CREATE) ? whole(event, Operation.CREATE, is, lookedUp) : null;
        }
        if (!filter.admitsUpdate(was.entity(), is.entity())) {
            return null;
        }
        if (is.entity().partial() && isNew(was, is)) {
            return whole(event, Operation.UPDATE, is, lookedUp);
        }
        if (updates.hasRow() && !is.entity().partial() && is.projection().own().showsAll()) {
            return change(event, Operation.UPDATE, was, is, updates.hasChanges() ? is.since(was) : null);
        }
        Delta delta = is.since(was);
        if (delta.set().isEmpty() && delta.removed().isEmpty()) {
            return null;
        }
        requireWhole(is);
        return change(event, Operation.UPDATE, was, is, updates.hasChanges() ? delta : null);
    }

    /** A relationship that was looked up, in place of the row that the topic may have of it. */
    @Nullable
    Change replaces(Neo4jEvent event, @Nullable Neo4jRow was, Neo4jRow is) {
        ChangeFilter filter = selection.filter();
        int bytes = event.bytes() + is.entity().bytes();
        if (was == null) {
            return filter.operations().contains(Operation.CREATE)
                    ? is.arrives(table, Operation.CREATE, origin(event, null, is), bytes)
                    : null;
        }
        if (!filter.admitsUpdate(was.entity(), is.entity())) {
            return null;
        }
        String id = is.entity().id();
        Neo4jRow before = was.entity().partial() ? null : selection.row(was.entity());
        return new Change(
                table,
                Operation.UPDATE,
                Identity.of(id),
                Neo4jRow.identity(id),
                before,
                is,
                layoutDelta(before, is),
                origin(event, before, is),
                bytes);
    }

    /** The delete of a row that may be in the topic. It has only the key: the rest may be from after the row left. */
    @Nullable
    Change leaves(Neo4jEvent event, @Nullable Neo4jRow was) {
        if (was == null || !selection.filter().operations().contains(Operation.DELETE)) {
            return null;
        }
        return new Change(
                table,
                Operation.DELETE,
                Identity.of(was.entity().id()),
                was.identityWith(keyPaths, was),
                null,
                null,
                null,
                origin(event, was.withoutProperties(), null),
                event.bytes() + was.entity().bytes());
    }

    /**
     * A new label's keys are reported only from the next change on, so a filter is assumed to pass until the lookup.
     */
    private @Nullable Neo4jRow rowAfter(Neo4jEvent event) {
        Entity before = event.before();
        Entity after = event.after();
        return after == null
                ? null
                : selection.row(
                        after,
                        after.partial() && before != null && !before.labels().containsAll(after.labels()));
    }

    private static boolean isNew(@Nullable Neo4jRow was, Neo4jRow is) {
        return was == null || !was.projection().equals(is.projection());
    }

    /**
     * A lookup may be newer than the event. The changes in between follow and lead to the same state, and if the entity
     * has left since, so does its delete. Where a filter may hold that delete back, the event is sent with what it tells.
     */
    private @Nullable Change whole(Neo4jEvent event, Operation operation, Neo4jRow is, Map<String, Entity> lookedUp) {
        if (!is.entity().partial()) {
            return is.arrives(table, operation, origin(event, null, is), event.bytes());
        }
        requireWhole(is);
        Neo4jRow now = selection.row(lookedUp.get(is.entity().id()));
        if (now == null && !selection.filter().sendsEveryDelete()) {
            now = selection.certainRow(is.entity());
            Neo4jRow earlier = selection.row(event.before());
            if (now != null && earlier != null) {
                return change(event, operation, earlier, now, now.since(earlier));
            }
        }
        if (now == null) {
            return null;
        }
        Neo4jRow was = new Neo4jRow(Objects.requireNonNull(event.before()), now.projection());
        int bytes = event.bytes() + now.entity().bytes();
        Identity identity = Identity.of(is.entity().id());
        return new Change(
                table,
                operation,
                identity,
                was.identityWith(keyPaths, is),
                null,
                now,
                null,
                origin(event, null, now),
                bytes);
    }

    private Change change(
            Neo4jEvent event, Operation operation, Neo4jRow was, @Nullable Neo4jRow is, @Nullable Delta delta) {
        String id = was.entity().id();
        boolean partial = was.entity().partial();
        return new Change(
                table,
                operation,
                Identity.of(id),
                partial ? was.identityWith(keyPaths, is == null ? was : is) : Neo4jRow.identity(id),
                partial ? null : was,
                partial ? null : is,
                delta == null ? layoutDelta(was, is) : delta,
                origin(event, was, is),
                event.bytes());
    }

    /** Neo4j's sink writes only what an update changed. With a delta, a snapshot does not take it for the whole row. */
    private @Nullable Delta layoutDelta(@Nullable Neo4jRow was, @Nullable Neo4jRow is) {
        return was != null && is != null && selection.showsKeys() ? is.since(was) : null;
    }

    private Origin origin(Neo4jEvent event, @Nullable Neo4jRow was, @Nullable Neo4jRow is) {
        return selection.describe(event.origin(), event, was, is);
    }

    private void requireWhole(Neo4jRow row) {
        if (row.entity().partial() && updates.hasRow()) {
            throw SourceException.fatal("The update of " + row.entity().id() + " was captured in DIFF mode, which "
                    + "doesn't report the whole row. " + Neo4jErrors.diffFixes(table.database())
                    + " Changes that were captured as DIFF stay so: after switching, reset the connector's offsets.");
        }
    }
}
