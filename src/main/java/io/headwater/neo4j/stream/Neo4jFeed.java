package io.headwater.neo4j.stream;

import io.headwater.model.Change;
import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.client.Neo4jLookup;
import io.headwater.neo4j.client.ReadFence;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.position.Neo4jPosition;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the log's changes into the tables' changes. The feed can resume after any of them, also inside a transaction.
 */
public final class Neo4jFeed implements Feed {
    private final Neo4jConnection connection;
    private final ReadFence fence;
    private final List<Neo4jEventReader> eventReaders;
    private final ChangeScan scan;
    private final Neo4jLookup lookup;
    private final EndChanges ends;
    private final @Nullable TakenKeys takenKeys;

    /** The page that is being processed, and those of its steps that have been fetched but not yet processed. */
    private @Nullable FeedSteps page;

    private final Deque<FeedSteps.Step> steps = new ArrayDeque<>();

    /** The identifier of the last change that was processed. */
    private String cursor;
    /** The transaction of that change, and the identifier before it. */
    private long txId = -1;

    private String beforeTransaction;
    /** Where another feed would go on. It is behind the cursor only for the sake of {@link TakenKeys}. */
    private Neo4jPosition position;

    private @Nullable Long passedNanos;

    /**
     * The end of a batch. Identifiers are opaque and can't be compared, and the clocks of a cluster's members differ, so
     * it tells by this JVM's clock how far the feed has come.
     */
    public record Neo4jBatchEnd(
            Neo4jPosition position, @Nullable Long passedNanos) implements Position {
        @Override
        public String text() {
            return position.text();
        }

        /** Whether the feed has given all that was committed at a moment, by {@link System#nanoTime}. */
        public boolean passed(long nanos) {
            return passedNanos != null && passedNanos - nanos > 0;
        }
    }

    public Neo4jFeed(
            Neo4jConnection connection,
            ReadFence fence,
            List<Neo4jEventReader> eventReaders,
            boolean uniqueKeys,
            Neo4jPosition start) {
        List<Selection> selections =
                eventReaders.stream().map(Neo4jEventReader::selection).toList();
        this.connection = connection;
        this.fence = fence;
        this.eventReaders = eventReaders;
        this.scan = new ChangeScan(connection, fence, selections, start.id());
        this.lookup = new Neo4jLookup(selections);
        this.ends = new EndChanges(eventReaders, start.unsettled());
        this.takenKeys = uniqueKeys ? new TakenKeys() : null;
        this.position = start;
        this.cursor = start.id();
        this.beforeTransaction = cursor;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (steps.isEmpty()) {
            fetchSteps(maxBytes);
        }
        boolean nothing = steps.isEmpty();
        long readUpTo = Batch.CAUGHT_UP;
        List<Event> events = new ArrayList<>(steps.size());
        Map<String, Entity> lookedUp = new HashMap<>();
        long bytes = 0;
        for (int ready = lookUp(lookedUp, maxBytes); ready > 0 && bytes < maxBytes; ready--) {
            FeedSteps.Step step = steps.remove();
            ends.note(step.event());
            if (step.relationship() == null) {
                advance(step.event(), lookedUp, events);
                bytes += step.event().bytes();
            } else {
                follow(step.event(), step.relationship(), lookedUp, events);
            }
            readUpTo = step.event().transaction().commitMillis();
        }
        boolean pageDone = steps.isEmpty() && !Objects.requireNonNull(page).hasNext();
        boolean ended = pageDone && scan.hasEnded();
        if (pageDone) {
            passedNanos = scan.passedNanos();
        }
        if (ended) {
            ends.scanEnded();
        }
        if (nothing) {
            cursor = scan.cursor();
            position = new Neo4jPosition(cursor, position.sent(), null, ends.anyUnsettled(), position.store());
        }
        return new Batch(events, new Neo4jBatchEnd(position, passedNanos), ended, readUpTo, !ended);
    }

    private void fetchSteps(int maxBytes) {
        if (page == null) {
            connection.anyElementId().ifPresent(id -> position = position.inStoreOf(id));
        }
        if (page == null || !page.hasNext()) {
            List<Neo4jEvent> rows = scan.next(maxBytes);
            for (Neo4jEvent row : rows) {
                position = position.inStoreOf(row.elementId());
            }
            page = new FeedSteps(rows, ends, fence);
        }
        steps.addAll(page.next());
    }

    /** Finds the entities that the steps need, and counts the steps before the first whose entity did not fit. */
    private int lookUp(Map<String, Entity> found, int maxBytes) {
        List<Integer> needing = new ArrayList<>();
        List<Neo4jLookup.Wanted> wanted = new ArrayList<>();
        int index = 0;
        for (FeedSteps.Step step : steps) {
            Neo4jEvent row = step.event();
            if (step.relationship() != null) {
                needing.add(index);
                wanted.add(new Neo4jLookup.Wanted(
                        EntityKind.RELATIONSHIPS, step.relationship().id()));
            } else if (ends.needsLookup(row)
                    || (row.isPartial()
                            && eventReaders.stream().anyMatch(eventReader -> eventReader.needsLookup(row)))) {
                needing.add(index);
                wanted.add(Neo4jLookup.Wanted.of(Objects.requireNonNull(row.after())));
            }
            index++;
        }
        if (wanted.isEmpty()) {
            return steps.size();
        }
        int done = fence.graph().read(tx -> lookup.find(tx, wanted, found, maxBytes));
        return done == wanted.size() ? steps.size() : needing.get(done);
    }

    private void follow(
            Neo4jEvent row, FeedSteps.Attached relationship, Map<String, Entity> lookedUp, List<Event> events) {
        Entity now = lookedUp.get(relationship.id());
        if (now == null || position.hasSent(row, relationship.number())) {
            return;
        }
        boolean first = !position.hasExpanded(row);
        position = position.expandedTo(row, relationship.number());
        List<Change> changes = Stream.concat(
                        eventReaders.stream()
                                .filter(eventReader -> first && eventReader.entersAheadOfRelationships(row))
                                .map(eventReader -> eventReader.change(row, lookedUp)),
                        eventReaders.stream().map(eventReader -> ends.follow(eventReader, row, now)))
                .filter(Objects::nonNull)
                .toList();
        if (!changes.isEmpty()) {
            events.add(new Event.Write(position, changes));
        }
    }

    private void advance(Neo4jEvent row, Map<String, Entity> lookedUp, List<Event> events) {
        if (takenKeys != null && row.transaction().id() != txId) {
            txId = row.transaction().id();
            beforeTransaction = cursor;
            takenKeys.nextTransaction();
        }
        cursor = row.id();
        List<Change> changes = new ArrayList<>(1);
        List<Change> superseded = new ArrayList<>(0);
        for (Neo4jEventReader eventReader : eventReaders) {
            if (position.hasExpanded(row) && eventReader.entersAheadOfRelationships(row)) {
                continue;
            }
            Change change = ends.change(eventReader, row, lookedUp);
            if (change != null) {
                Change settled = takenKeys == null ? change : takenKeys.settle(eventReader, row, change);
                (settled == null ? superseded : changes).add(settled == null ? change : settled);
            }
        }
        if (position.hasSent(row)) {
            return;
        }
        position = takenKeys == null
                ? new Neo4jPosition(cursor, null, null, ends.anyUnsettled(), position.store())
                : new Neo4jPosition(
                        beforeTransaction,
                        new Neo4jPosition.ChangeMark(txId, row.seq(), 0),
                        null,
                        ends.anyUnsettled(),
                        position.store());
        if (!changes.isEmpty() || !superseded.isEmpty()) {
            events.add(new Event.Write(row.isPartial() ? new Uncounted(position) : position, changes, superseded));
        }
    }

    /**
     * The engine resumes inside an event by counting records, and a second lookup may yield fewer. So a DIFF
     * update is never taken for the one that was sent in part, and is sent again whole.
     */
    private record Uncounted(Position position) implements Position {
        @Override
        public String text() {
            return position.text();
        }

        @Override
        public boolean isSameAs(Position stored) {
            return false;
        }
    }

    @Override
    public void close() {
        scan.close();
        if (page != null) {
            page.close();
        }
    }
}
