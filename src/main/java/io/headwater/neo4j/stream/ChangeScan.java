package io.headwater.neo4j.stream;

import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.client.OpenResult;
import io.headwater.neo4j.client.ReadFence;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.spi.PageSize;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.AccessMode;
import org.neo4j.driver.exceptions.Neo4jException;

/**
 * Reads {@code db.cdc.query} from a change identifier on. Each call makes the server parse a log file up to the
 * identifier, so one call's result is kept open until it ends.
 */
public final class ChangeScan implements AutoCloseable {
    public static final String QUERY =
            "CALL db.cdc.query($from, $selectors) YIELD id, txId, seq, metadata, event\n" + Neo4jEvent.COLUMNS;

    private static final String FIRST_ID = "CALL db.cdc.query($from, $selectors) YIELD id RETURN id LIMIT 1";

    /**
     * Garbage collection copies every page that is still in use, so a larger page costs more than the requests it
     * saves.
     */
    private static final int MAX_PAGE_EVENTS = 1000;

    /** With the pool's lifetime of a connection, this stays under the hour after which Aura cuts one. */
    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Neo4jConnection connection;
    private final ReadFence fence;
    private final List<Map<String, Object>> selectors;
    private final String query;
    private final PageSize pageSize = Neo4jConnection.pageSize();

    private @Nullable OpenResult<Neo4jEvent> result;
    private String cursor;
    /** What {@code db.cdc.current} gave just before the open result was asked for, until that yields a row. */
    private @Nullable String current;

    private long openedNanos;
    private @Nullable Long passedNanos;
    /** Falls when a page is cut. It rises only once the backlog has doubled, so cuts, each of which costs a call, are few. */
    private int mostRows = MAX_PAGE_EVENTS;

    private long backlogRows;
    private long riseAtRows;
    private boolean ended;
    private boolean idle;

    ChangeScan(Neo4jConnection connection, ReadFence fence, List<Selection> selections, String from) {
        this.connection = connection;
        this.fence = fence;
        this.selectors = Selectors.of(selections);
        this.query = selections.stream().anyMatch(Selection::showsKeys) ? QUERY + Neo4jEvent.DETAILS : QUERY;
        this.cursor = from;
    }

    /** The next changes, of up to twice {@code maxBytes}; none only at the end of the log. */
    List<Neo4jEvent> next(int maxBytes) {
        long asked = System.nanoTime();
        if (idle && connection.current().equals(cursor)) {
            passedNanos = asked;
            return List.of();
        }
        idle = false;
        if (result != null && asked - openedNanos > LONGEST_NANOS) {
            // A result that follows the log's tail may never end. A snapshot's rows then go early, which is harmless.
            passedNanos = openedNanos;
            close();
        }
        Neo4jConnection.ResultPage<Neo4jEvent> page = fetch(maxBytes);
        pageSize.adapt(page.rows().size(), page.bytes(), maxBytes);
        ended = Objects.requireNonNull(result).hasEnded();
        if (!page.rows().isEmpty()) {
            Neo4jEvent last = page.rows().get(page.rows().size() - 1);
            cursor = last.id();
            current = null;
            fence.require(last, page.rows().size());
        } else if (current != null) {
            // The member has nothing for us, so nothing lies between the two.
            cursor = current;
            idle = true;
        }
        backlogRows += page.rows().size();
        if (ended) {
            backlogRows = 0;
            fence.lift();
            passedNanos = openedNanos;
            mostRows = MAX_PAGE_EVENTS;
        } else if (page.cut()) {
            mostRows = Math.max(1, mostRows / 4);
            riseAtRows = 2 * backlogRows + 10 * MAX_PAGE_EVENTS;
        } else if (backlogRows >= riseAtRows) {
            mostRows = MAX_PAGE_EVENTS;
        }
        if (ended || page.cut()) {
            close();
        }
        return page.rows();
    }

    /** The identifier up to which the log has been read. */
    String cursor() {
        return cursor;
    }

    /** Whether the last page reached the end of the log. */
    boolean hasEnded() {
        return ended;
    }

    /** A moment, by {@link System#nanoTime}, before which no change was committed that is still to come. */
    @Nullable
    Long passedNanos() {
        return passedNanos;
    }

    private Neo4jConnection.ResultPage<Neo4jEvent> fetch(int maxBytes) {
        int count = Math.min(mostRows, pageSize.limit());
        if (result != null) {
            try {
                return result.next(count, 2L * maxBytes);
            } catch (Neo4jException e) {
                // It has given rows, and may have met db.transaction.timeout. A fault that lasts shows again below.
                close();
            }
        }
        return Neo4jConnection.onMemberWithLog(route -> {
            close();
            return open(route).next(count, 2L * maxBytes, this::confirmCurrent);
        });
    }

    /**
     * A member that was behind the cursor may have caught up only after it gave {@link #current}. Going back to that would
     * repeat changes. So if its log has grown since, the later identifier is taken, provided that there is still no row.
     */
    private void confirmCurrent(Neo4jConnection.ReadTransaction tx) {
        if (cursor.equals(current)) {
            return;
        }
        String later = tx.current();
        if (!later.equals(current)) {
            current = tx.all(FIRST_ID, parameters(), row -> true).isEmpty() ? later : null;
        }
    }

    private Map<String, Object> parameters() {
        return Map.of("from", cursor, "selectors", selectors);
    }

    private OpenResult<Neo4jEvent> open(AccessMode route) {
        openedNanos = System.nanoTime();
        Neo4jConnection.ReadTransaction tx = connection.begin(route);
        try {
            current = tx.current();
        } catch (RuntimeException e) {
            tx.close();
            throw e;
        }
        result = new OpenResult<>(tx, query, parameters(), Neo4jEvent::of, Neo4jEvent::bytes);
        return result;
    }

    @Override
    public void close() {
        if (result != null) {
            result.close();
            result = null;
        }
    }
}
