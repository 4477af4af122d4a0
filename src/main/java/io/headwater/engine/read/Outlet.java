package io.headwater.engine.read;

import io.headwater.engine.offset.Copies;
import io.headwater.engine.offset.RuleHistory;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.record.Message;
import io.headwater.engine.record.Records;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.Table;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns one split's offset. Each call moves it and queues what is to be sent, with the offset that resumes exactly after
 * it. To the split, what is queued counts as sent: the queue keeps its order.
 */
final class Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(Outlet.class);

    private final String connector;
    private final String split;
    private final SplitQueue queue;
    private final Records records;
    private final Activity.OfSplit activity;
    private SplitOffset offset;

    Outlet(
            String connector,
            String split,
            SplitOffset offset,
            SplitQueue queue,
            Records records,
            Activity.OfSplit activity) {
        this.connector = connector;
        this.split = split;
        this.offset = offset;
        this.queue = queue;
        this.records = records;
        this.activity = activity;
        activity.copies = offset.copies();
        // After a gap, the queue may still hold the progress of the snapshot that was given up.
        moveCopies(offset.copies());
    }

    /** The split's state once all that is queued has been sent. */
    SplitOffset offset() {
        return offset;
    }

    void sendChanges(Position event, List<Change> changes) {
        SplitOffset before = offset;
        offset = before.at(event);
        queue.add(new Pending.OfEvent(changes, List::of, before, offset, Outgoing.Role.ROW));
    }

    /** For an event that is no write. Its messages are made when their turn comes. */
    void sendEvent(Position event, Supplier<List<Message>> messages, Copies copiesAfter, Outgoing.Role role) {
        SplitOffset before = offset;
        queue.add(new Pending.OfEvent(
                List.of(), messages, before, before.at(event).with(copiesAfter), role));
        offset = before.at(event);
        moveCopies(copiesAfter);
    }

    void endBatch(Position end) {
        offset = offset.passing(end);
    }

    void changeRules(RuleHistory rules) {
        offset = offset.with(rules);
    }

    void planned(Table table, CopyPlan plan) {
        moveCopies(offset.copies().planned(table, plan));
    }

    /** @param toSend gives what is sent for a row of the chunk, or null if nothing is */
    void sendChunk(Table table, String range, Chunk chunk, Function<Change, @Nullable Change> toSend) {
        SplitOffset before = offset;
        int read = 0;
        for (Chunk.Row row : chunk.rows()) {
            int count = ++read;
            Position rest = row.rest();
            Change change = toSend.apply(row.change());
            if (change != null) {
                queue.add(new Pending.OfRow(
                        change, () -> before.with(before.copies().advanced(table, range, rest, count))));
            }
        }
        moveCopies(before.copies().advanced(table, range, chunk.rest(), read));
    }

    void divide(Map<String, Position> successors) {
        offset = offset.dividedInto(successors);
    }

    /** Sends a status record with the split's present state. */
    void announce(Message status, Outgoing.Role role) {
        queue.add(new Pending.OfStatus(status, offset, role));
    }

    /** Runs the action once all that is queued now has been emitted. */
    void whenEmitted(Runnable action) {
        queue.add(new Pending.Action(action));
    }

    /** A status record, which the log gets too. */
    Message status(String kind, @Nullable Table table, String message) {
        return status(kind, table, message, null, null);
    }

    Message status(String kind, @Nullable Table table, String message, @Nullable Long done, @Nullable Long expected) {
        LOG.info("{} ({}): {}", connector, split, message);
        return records.status(new Status(kind, split, table, message, done, expected));
    }

    private void moveCopies(Copies next) {
        offset = offset.with(next);
        whenEmitted(() -> activity.copies = next);
    }
}
