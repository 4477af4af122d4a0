package io.headwater.mongodb.stream;

import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.ResumeToken;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.bson.BsonTimestamp;

/**
 * A change stream as a feed. A server reply becomes several batches if its looked-up documents would make one too
 * large.
 */
public final class MongoFeed implements Feed {
    /**
     * The end of a batch.
     *
     * @param quiet whether the server had nothing more, so that all events of the position's own time are past too
     */
    public record MongoBatchEnd(MongoPosition position, boolean quiet) implements Position {
        @Override
        public String text() {
            return position.text();
        }

        /**
         * The stream of a mongos advances with its quietest shard, every ten seconds by default. Snapshot chunks don't
         * wait for that.
         */
        public boolean hasReached(BsonTimestamp time, boolean sharded) {
            int order = position.time().compareTo(time);
            return order > 0 || (quiet && (order == 0 || sharded));
        }
    }

    private final EventCursor cursor;
    private final MongoEventReader reader;
    private final Consumer<Feed> closed;

    /** The unread events of the last reply. Each is removed when read, which frees its looked-up document. */
    private final Queue<MongoEvent> pending = new ArrayDeque<>();

    private MongoPosition position;

    public MongoFeed(EventCursor cursor, MongoEventReader reader, MongoPosition from, Consumer<Feed> closed) {
        this.cursor = cursor;
        this.reader = reader;
        this.position = from;
        this.closed = closed;
    }

    @Override
    public Batch poll(int maxBytes) {
        if (pending.isEmpty()) {
            pending.addAll(cursor.next());
        }
        boolean quiet = pending.isEmpty() && !cursor.isWithinEvent();
        int ready = reader.lookUp(pending, maxBytes);
        List<Event> events = new ArrayList<>(ready);
        String filter = cursor.filter();
        MongoEvent raw = null;
        for (long bytes = 0; ready > 0 && bytes < maxBytes; ready--) {
            raw = pending.remove();
            MongoPosition after = position.reaching(raw.token, raw.typeBits, filter);
            Event gap = reader.gapAfter(raw, position, after);
            Event event = reader.read(raw, position, gap == null ? after : position);
            if (event != null) {
                events.add(event);
            }
            if (gap != null) {
                events.add(gap);
            }
            bytes += raw.bytes();
            position = after;
        }
        long readUpToMillis = raw != null ? raw.commitMillis() : cursor.scannedUpToMillis();
        if (pending.isEmpty()) {
            position = cursor.position();
        }
        // No event says that it ends its transaction. Only an empty reply does, or a token past all events.
        boolean midTransaction = !quiet && ResumeToken.isOfEvent(position.data());
        return new Batch(events, new MongoBatchEnd(position, quiet), false, readUpToMillis, midTransaction);
    }

    @Override
    public void close() {
        closed.accept(this);
        cursor.close();
    }
}
