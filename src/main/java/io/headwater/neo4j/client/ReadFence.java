package io.headwater.neo4j.client;

import io.headwater.model.SourceException;
import io.headwater.neo4j.value.Neo4jEvent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.exceptions.Neo4jException;

/**
 * Makes reads of the graph at least as new as the changes that the feed has read. Neo4j writes its log before its store,
 * and members of a cluster lag, so a read must wait behind the bookmark of a transaction that saw those changes.
 *
 * <p>The feed's own transaction gives one when it ends. While it is open, a second one looks ahead in the log, by as
 * many changes as the backlog has had so far, so that a backlog of n changes costs log n such calls.
 */
public final class ReadFence {
    private static final String LOOK_AHEAD =
            "CALL db.cdc.query($from, $selectors) YIELD txId WITH txId LIMIT $limit RETURN max(txId)";
    private static final int LEAST_AHEAD = 10_000;

    /** The last change that the feed has read, and how many it has read since it was last at the end of the log. */
    private record Required(String id, long txId, long changes) {}

    private final Neo4jConnection connection;
    private final List<Map<String, Object>> selectors;
    private volatile @Nullable Required required;
    /** The bookmark covers every transaction up to this one. */
    private volatile long coveredTxId = -1;

    public ReadFence(Neo4jConnection connection, List<Map<String, Object>> selectors) {
        this.connection = connection;
        this.selectors = selectors;
    }

    public void require(Neo4jEvent last, int changes) {
        Required earlier = required;
        required = new Required(last.id(), last.transaction().id(), changes + (earlier == null ? 0 : earlier.changes));
    }

    /**
     * Called when no read need wait: the bookmark covers all that the feed has read, or the feed starts from a new
     * position.
     */
    public void lift() {
        required = null;
        coveredTxId = -1;
    }

    /** The graph, once its next transaction will show all that the feed has read. */
    public synchronized Neo4jConnection graph() {
        Required wanted = required;
        if (wanted == null || wanted.txId <= coveredTxId) {
            return connection;
        }
        Map<String, Object> parameters =
                Map.of("from", wanted.id, "selectors", selectors, "limit", Math.max(LEAST_AHEAD, wanted.changes));
        try {
            coveredTxId = Neo4jConnection.onMemberWithLog(route -> connection.read(
                    route,
                    tx -> tx.all(LOOK_AHEAD, parameters, row -> row.get(0).asLong(wanted.txId))
                            .get(0)));
        } catch (Neo4jException e) {
            SourceException meaning = Neo4jErrors.diagnose(e).meaning();
            // Whether the position is lost is for the feed to find out.
            throw meaning.kind() == SourceException.Kind.POSITION_LOST
                    ? SourceException.outage(String.valueOf(meaning.getMessage()))
                    : e;
        }
        return connection;
    }
}
