package io.headwater.runtime.emit;

import io.headwater.model.Change;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.layout.Message;
import io.headwater.runtime.TaskActivity;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What one split has yet to send, in order. Its entries become records only when the {@link RecordEmitter} has room. */
public final class SplitQueue {
    private final RecordEmitter emitter;
    private final TaskActivity activity;
    private final Map<String, String> partition;
    private final Runnable onHold;
    private final Runnable resume = this::resume;

    /** Entries that {@link RecordEmitter#inferFrom} has seen. They come before the other entries. */
    private final Deque<QueueEntry> inferred = new ArrayDeque<>();

    private final Deque<QueueEntry> others = new ArrayDeque<>();

    private boolean idle = true;
    private boolean held;

    public SplitQueue(String split, RecordEmitter emitter, TaskActivity activity, Runnable onHold) {
        this.emitter = emitter;
        this.activity = activity;
        this.partition = Map.of(StoredOffsets.SPLIT, split);
        this.onHold = onHold;
    }

    void add(QueueEntry entry) {
        if (emitter.isClosed()) {
            return;
        }
        others.add(entry);
        if (idle) {
            idle = false;
            emitter.enlist(this);
        }
    }

    void addBegin(QueueEntry begin) {
        add(new QueueEntry.Action(() -> emitter.beginTransaction(this)));
        add(begin);
    }

    void addEnd(QueueEntry end) {
        add(end);
        add(new QueueEntry.Action(() -> emitter.commitPoints().end(this)));
    }

    /** For a split that has lost its position. Fails the task if a part of a transaction would be committed. */
    void abandonTransaction() {
        add(new QueueEntry.Action(() -> emitter.commitPoints().requireClosed(this)));
    }

    /** Whether the next record waits for its schema to be stored. */
    public boolean isHeld() {
        return held;
    }

    /** Infers schemas from the entries behind a record that is held. Each entry is looked at once. */
    public void inferAhead() {
        for (QueueEntry entry = others.poll(); entry != null; entry = others.poll()) {
            entry.changes().forEach(emitter::inferFrom);
            inferred.add(entry);
        }
    }

    /** Emits until the emitter is full, a record is held, or nothing is left. Returns whether nothing is. */
    boolean drain() {
        while (!inferred.isEmpty() || !others.isEmpty()) {
            Deque<QueueEntry> entries = inferred.isEmpty() ? others : inferred;
            QueueEntry entry = entries.element();
            if (entry instanceof QueueEntry.Action action) {
                action.action().run();
            } else if (emitter.isFull()) {
                return false;
            } else if (!emitter.offer(this, entry, resume)) {
                held = true;
                onHold.run();
                return false;
            }
            List<Change> sent = entries.remove().changes();
            for (int i = 0; i < sent.size(); i++) {
                activity.count(sent.get(i).operation());
                if (!(entry instanceof QueueEntry.OfRepair)) {
                    emitter.noteSent(sent.get(i));
                }
            }
        }
        idle = true;
        return true;
    }

    private void resume() {
        held = false;
        emitter.resume(this);
    }

    void makeRecords(QueueEntry entry, List<OutgoingRecord> made) {
        if (entry instanceof QueueEntry.OfEvent event) {
            List<Message> messages = messagesOf(event);
            SplitOffset after = event.after();
            for (int i = event.sentEarlier(); i < messages.size(); i++) {
                SplitOffset reached = i + 1 < messages.size() ? event.before().within(after.position(), i + 1) : after;
                made.add(outgoing(messages.get(i), () -> reached, event.role()));
            }
        } else if (entry instanceof QueueEntry.OfRow row) {
            for (Message message : emitter.messagesOf(row.row(), row.mark())) {
                made.add(outgoing(message, row.after(), OutgoingRecord.Role.ROW));
            }
        } else if (entry instanceof QueueEntry.OfRepair pending) {
            Repair repair = pending.decide();
            for (int i = 0;
                    repair != null && i < Math.max(1, repair.partitions().size());
                    i++) {
                for (Message message : emitter.messagesOf(repair)) {
                    made.add(new OutgoingRecord(
                            partition,
                            OffsetFormat.lazily(() -> pending.offset),
                            message,
                            OutgoingRecord.Role.ROW,
                            repair.partitions().isEmpty()
                                    ? null
                                    : repair.partitions().get(i)));
                }
            }
        } else if (entry instanceof QueueEntry.OfStatus status) {
            made.add(outgoing(status.status(), status::offset, status.role()));
        }
    }

    private List<Message> messagesOf(QueueEntry.OfEvent event) {
        List<Message> messages = event.others().get();
        for (Change change : event.changes()) {
            List<Message> more =
                    emitter.messagesOf(change, event.before().reconciliation().markOf(change.table()));
            messages = messages.isEmpty()
                    ? more
                    : Stream.concat(messages.stream(), more.stream()).toList();
        }
        return messages;
    }

    private OutgoingRecord outgoing(Message message, Supplier<SplitOffset> offset, OutgoingRecord.Role role) {
        return new OutgoingRecord(partition, OffsetFormat.lazily(offset), message, role);
    }
}
