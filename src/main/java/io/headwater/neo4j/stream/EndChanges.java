package io.headwater.neo4j.stream;

import io.headwater.model.Change;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves relationships into and out of tables when their ends change.
 *
 * <p>A changed node's relationships are looked up, and so are seen in a state that may be newer than the change: one may
 * be gone by then, or its other end may have changed too. Both show later in the feed. So until the feed has passed the
 * lookup the node is <em>unsettled</em>, and a relationship at it counts as possibly being in the topic.
 */
final class EndChanges {
    private static final long NONE = -1;

    private final List<Neo4jEventReader> readers;

    /** The nodes that changed in the present scan of the log, and in the one before. A third begins after their lookups. */
    private DigestSet recent = new DigestSet();

    private DigestSet earlier = new DigestSet();
    /** A relationship's change shows these nodes as they were before the transaction. */
    private final DigestSet inTransaction = new DigestSet();

    private long txId = NONE;
    /** After a restart it is not known which nodes were unsettled, so all count as that for one scan. */
    private boolean allUnsettled;
    /** The transaction in which such a restart came, of whose changed nodes some are not known. */
    private long resumedTxId = NONE;
    /** The last transaction that {@link #needsLookup} found to have changed an end. */
    private long plannedTxId = NONE;

    EndChanges(List<Neo4jEventReader> readers, boolean unsettled) {
        this.readers = readers.stream()
                .filter(reader -> reader.selection().dependsOnEnds())
                .toList();
        this.allUnsettled = unsettled;
    }

    List<Pattern> patterns() {
        return readers.stream()
                .flatMap(reader -> reader.selection().patterns().stream())
                .filter(Pattern.Hop.class::isInstance)
                .toList();
    }

    /** Whether this is a change of a node that can alter what a table shows of its relationships. */
    boolean matters(Neo4jEvent event) {
        for (Neo4jEventReader reader : readers) {
            if (matters(reader, event)) {
                return true;
            }
        }
        return false;
    }

    /** Called for each change, in order, before it is turned into the tables' changes. */
    void note(Neo4jEvent event) {
        if (event.transaction().id() != txId) {
            txId = event.transaction().id();
            inTransaction.clear();
        }
        if (matters(event)) {
            String node = Objects.requireNonNull(event.after()).id();
            recent.add(node);
            inTransaction.add(node);
        }
    }

    /** Called when every change up to the end of the log has been processed. */
    void scanEnded() {
        DigestSet settled = earlier;
        settled.clear();
        earlier = recent;
        recent = settled;
        allUnsettled = false;
    }

    boolean anyUnsettled() {
        return allUnsettled || !recent.isEmpty() || !earlier.isEmpty();
    }

    /** Whether {@link #change} may need the entity as it is now. Called for each change, in order, ahead of {@link #note}. */
    boolean needsLookup(Neo4jEvent event) {
        long transaction = event.transaction().id();
        if (allUnsettled && resumedTxId == NONE) {
            resumedTxId = transaction;
        }
        if (matters(event)) {
            plannedTxId = transaction;
        }
        Entity after = event.after();
        return (transaction == plannedTxId
                        || transaction == resumedTxId
                        || (transaction == txId && !inTransaction.isEmpty()))
                && event.before() != null
                && after != null
                && after.relationship() != null;
    }

    /** What a change of a node means for a relationship that it has now. */
    @Nullable
    Change follow(Neo4jEventReader reader, Neo4jEvent event, Entity now) {
        Entity node = Objects.requireNonNull(event.before());
        Entity.Relationship relationship = Objects.requireNonNull(now.relationship());
        if (!matters(reader, event) || !relationship.touches(node.id()::equals)) {
            return null;
        }
        Selection selection = reader.selection();
        Entity formerly = now.withEnd(node);
        Predicate<String> unknown = id -> !id.equals(node.id()) && isUnsettled(id);
        Neo4jRow is = selection.row(now);
        if (is == null) {
            return reader.leaves(event, selection.possibleRow(formerly, unknown));
        }
        Neo4jRow was = selection.row(formerly);
        return was != null && was.showsEndsOf(is) && !relationship.touches(unknown)
                ? null
                : reader.replaces(event, was, is);
    }

    /** As {@link Neo4jEventReader#change}, and right too for a relationship at an unsettled node. */
    @Nullable
    Change change(Neo4jEventReader reader, Neo4jEvent event, Map<String, Entity> lookedUp) {
        Entity before = event.before();
        Entity.Relationship relationship = before == null ? null : before.relationship();
        Selection selection = reader.selection();
        if (before == null
                || relationship == null
                || !selection.dependsOnEnds()
                || !relationship.touches(this::isUnsettled)
                || !selection.filter().admits(event.transaction())) {
            return reader.change(event, lookedUp);
        }
        Entity after = event.after();
        boolean outdatedEnds = after != null && (txId == resumedTxId || relationship.touches(inTransaction::contains));
        Neo4jRow now = outdatedEnds ? selection.row(lookedUp.get(before.id())) : null;
        Neo4jRow possible = selection.possibleRow(before, this::isUnsettled);
        if (now != null) {
            return reader.replaces(event, possible, now);
        }
        boolean shown = selection.row(before, true) != null || (after != null && selection.row(after, true) != null);
        if (shown && !(outdatedEnds && selection.filter().sendsEveryDelete())) {
            return reader.change(event, lookedUp);
        }
        // With key.fields, this may be the last change that tells the key under which the row was sent.
        boolean leaves = after == null
                || selection.possibleRow(after, this::isUnsettled) == null
                || !reader.keyPaths().isEmpty();
        return leaves ? reader.leaves(event, possible) : null;
    }

    private boolean isUnsettled(String node) {
        return allUnsettled || recent.contains(node) || earlier.contains(node);
    }

    private static boolean matters(Neo4jEventReader reader, Neo4jEvent event) {
        Entity before = event.before();
        Entity after = event.after();
        return before != null
                && after != null
                && before.relationship() == null
                && reader.selection().tellsApartAsEnds(before, after)
                && reader.selection().filter().admits(event.transaction());
    }
}
