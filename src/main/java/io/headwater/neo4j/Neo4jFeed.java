package io.headwater.neo4j;

import io.headwater.engine.source.Batch;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Event;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SourceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.exceptions.Neo4jException;

/** Pages through {@code db.cdc.query}. Every row's identifier is a place to resume, also inside a transaction. */
final class Neo4jFeed implements Feed {
    /** The collector copies every page that is still in hand, so a larger one costs more than the queries it saves. */
    private static final int MAX_PAGE_EVENTS = 1000;

    private static final String QUERY = "CALL db.cdc.query($from, $selectors) YIELD id, txId, seq, metadata, event\n"
            + CdcEvent.COLUMNS + "LIMIT $limit";

    private final Graph graph;
    private final List<View> views;
    private final List<Map<String, Object>> selectors;
    private final PageSize pageSize = new PageSize();
    private final @Nullable TakenKeys takenKeys;

    /** The identifier of the last row that was read. */
    private String cursor;
    /** The transaction of that row, and the identifier before it. */
    private long txId = -1;

    private String beforeTransaction;
    /** Where another feed would go on. It is behind the cursor only for the sake of {@link TakenKeys}. */
    private Place place;

    /** Whether the last read found nothing. */
    private boolean idle;

    /**
     * The end of a batch. Identifiers are opaque and can't be compared, so it also says how far the feed has come.
     *
     * @param askedNanos when the batch was asked for, by {@link System#nanoTime}
     * @param commitMillis the commit time of its last event, or 0
     */
    record End(Place place, boolean caughtUp, long askedNanos, long commitMillis) implements Position {
        @Override
        public String text() {
            return place.text();
        }

        /** Whether the feed has given all that was committed at a moment, by this JVM's clock and the server's. */
        boolean passed(long nanos, long serverMillis) {
            return (caughtUp && askedNanos - nanos > 0) || commitMillis > serverMillis;
        }
    }

    Neo4jFeed(Graph graph, List<View> views, boolean uniqueKeys, Place start) {
        this.graph = graph;
        this.views = views;
        this.selectors = Selectors.of(views.stream().map(View::selection).toList());
        this.takenKeys = uniqueKeys ? new TakenKeys() : null;
        this.place = start;
        this.cursor = start.id();
        this.beforeTransaction = cursor;
    }

    @Override
    public Batch poll(int maxBytes) {
        long asked = System.nanoTime();
        if (idle && graph.current().equals(cursor)) {
            return nothing(asked);
        }
        idle = false;
        try {
            return graph.read(reading -> read(reading, maxBytes, asked));
        } catch (Neo4jException e) {
            if (Errors.diagnose(e).meaning().kind() != SourceException.Kind.POSITION_LOST) {
                throw e;
            }
            // A scan also fails when its database is stopping. Only a position that fails twice is lost.
            return graph.read(reading -> read(reading, maxBytes, asked));
        }
    }

    private Batch read(Graph.Reading reading, int maxBytes, long asked) {
        int limit = Math.min(pageSize.limit(), MAX_PAGE_EVENTS);
        Graph.Page<CdcEvent> page = page(reading, limit, maxBytes);
        if (page.rows().isEmpty()) {
            // One transaction has one cluster member. It took our cursor, so its `current` is not behind that; and if
            // it then still has nothing for us, nothing lies between the two.
            String current = reading.current();
            if (!current.equals(cursor)) {
                page = page(reading, limit, maxBytes);
            }
            if (page.rows().isEmpty()) {
                cursor = current;
                place = place.from(current);
                idle = true;
                return nothing(asked);
            }
        }
        pageSize.learn(page, maxBytes);
        Map<String, Entity> lookedUp = new HashMap<>();
        List<CdcEvent> rows = lookUp(reading, page.rows(), lookedUp, maxBytes);
        List<Event> events = new ArrayList<>(rows.size());
        for (CdcEvent row : rows) {
            advance(row, lookedUp, events);
        }
        boolean ended = !page.cut() && rows.size() == page.rows().size() && rows.size() < limit;
        long commitMillis = rows.get(rows.size() - 1).transaction().commitMillis();
        return new Batch(events, new End(place, ended, asked, commitMillis), ended, commitMillis);
    }

    private Batch nothing(long asked) {
        return new Batch(List.of(), new End(place, true, asked, 0), true);
    }

    private void advance(CdcEvent row, Map<String, Entity> lookedUp, List<Event> events) {
        if (takenKeys != null && row.transaction().id() != txId) {
            txId = row.transaction().id();
            beforeTransaction = cursor;
            takenKeys.nextTransaction();
        }
        cursor = row.id();
        List<Change> changes = new ArrayList<>(1);
        List<Change> superseded = new ArrayList<>(0);
        for (View view : views) {
            Change change = view.change(row, lookedUp);
            if (change != null) {
                Change settled = takenKeys == null ? change : takenKeys.settle(view, row, change);
                (settled == null ? superseded : changes).add(settled == null ? change : settled);
            }
        }
        if (place.hasSent(row)) {
            return;
        }
        Place previous = place;
        place = takenKeys == null ? Place.at(cursor) : new Place(beforeTransaction, txId, row.seq());
        if (changes.size() > 1 && row.isPartial()) {
            addApart(changes, superseded, previous, events);
        } else if (!changes.isEmpty() || !superseded.isEmpty()) {
            events.add(new Event.Write(place, changes, superseded));
        }
    }

    /**
     * The engine resumes inside an event by counting records, and a second lookup may yield fewer. So looked-up rows
     * go as events of their own, from which a restart returns to the start of them all.
     */
    private void addApart(List<Change> changes, List<Change> superseded, Place previous, List<Event> events) {
        List<List<Change>> parts = new ArrayList<>();
        parts.add(changes.stream().filter(change -> change.after() == null).toList());
        changes.stream().filter(change -> change.after() != null).forEach(change -> parts.add(List.of(change)));
        parts.removeIf(List::isEmpty);
        for (int i = 0; i < parts.size(); i++) {
            events.add(new Event.Write(i + 1 < parts.size() ? previous : place, parts.get(i), superseded));
        }
    }

    private Graph.Page<CdcEvent> page(Graph.Reading reading, int limit, int maxBytes) {
        Map<String, Object> parameters = Map.of("from", cursor, "selectors", selectors, "limit", limit);
        return reading.page(QUERY, parameters, CdcEvent::of, CdcEvent::bytes, maxBytes);
    }

    /** Finds the entities that the rows need, and returns the rows up to the first whose entity did not fit. */
    private List<CdcEvent> lookUp(Graph.Reading reading, List<CdcEvent> rows, Map<String, Entity> found, int maxBytes) {
        List<Integer> needing = new ArrayList<>();
        List<Entity> entities = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            CdcEvent row = rows.get(i);
            Entity after = row.after();
            if (after != null && after.partial() && views.stream().anyMatch(view -> view.needsLookup(row))) {
                needing.add(i);
                entities.add(after);
            }
        }
        if (needing.isEmpty()) {
            return rows;
        }
        int done = new Lookup(views.stream().map(View::selection).toList()).find(reading, entities, found, maxBytes);
        return done == needing.size() ? rows : rows.subList(0, needing.get(done));
    }

    @Override
    public void close() {}
}
