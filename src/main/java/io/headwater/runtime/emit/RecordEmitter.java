package io.headwater.runtime.emit;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.record.Status;
import io.headwater.record.layout.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes all of a task's records. Each split has a queue, in the order of its records, and a poll turns only as much of
 * the queues into records as its budget of heap allows.
 */
public final class RecordEmitter {
    private static final Logger LOG = LoggerFactory.getLogger(RecordEmitter.class);

    private final String connector;
    private final RecordFactory records;
    private final SchemaBarrier barrier;
    private final CommitPoints commitPoints;

    /** The queues that have entries and are not held, in the order of their turns. */
    private final Deque<SplitQueue> ready = new ArrayDeque<>();

    /** One entry's records. The list is used again for the next. */
    private final List<OutgoingRecord> made = new ArrayList<>();

    private List<OutgoingRecord> emitted = new ArrayList<>();
    private Acknowledgements acknowledgements = new Acknowledgements(null);
    private Consumer<Change> onSent = change -> {};
    private long emittedBytes;
    private long maxBytes;
    private int unfinishedQueues;

    /** Schema conflicts in records that were discarded. They are counted when those records are made again. */
    private long conflictsAhead;

    private volatile long conflicts;
    private boolean closed;

    public RecordEmitter(String connector, RecordFactory records, SchemaBarrier barrier, CommitPoints commitPoints) {
        this.connector = connector;
        this.records = records;
        this.barrier = barrier;
        this.commitPoints = commitPoints;
    }

    /** Emits until the records that {@link #take} has not taken yet hold about this much heap. */
    public void emit(long maxBytes) {
        this.maxBytes = maxBytes;
        while (!ready.isEmpty() && !isFull()) {
            drain(ready.remove());
        }
        made.clear();
        conflicts = records.schemaConflicts() - conflictsAhead;
    }

    public List<OutgoingRecord> take() {
        List<OutgoingRecord> taken = emitted;
        commitPoints.mark(taken);
        emitted = new ArrayList<>();
        emittedBytes = 0;
        return taken;
    }

    public boolean canEmit() {
        return !ready.isEmpty() || !emitted.isEmpty();
    }

    public boolean isDrained() {
        return unfinishedQueues == 0 && emitted.isEmpty();
    }

    /** What is queued is still emitted, but nothing is added. */
    public void close() {
        closed = true;
    }

    public boolean isClosed() {
        return closed;
    }

    /** On any thread. */
    public long schemaConflicts() {
        return conflicts;
    }

    /** Emits a status record that belongs to no split, and stores nothing. */
    public void report(Status status, OutgoingRecord.Role role) {
        report(status.kind(), records.status(status), role);
    }

    public void report(String kind, Message status, OutgoingRecord.Role role) {
        // A null offset removes its partition's, so this one is in a partition where nothing is stored.
        add(new OutgoingRecord(Map.of("status", kind), null, status, role));
    }

    /** Emits such a status record, and tells when it and all earlier records are in Kafka. */
    public Acknowledgements.Barrier barrier(Status status) {
        return barrier(status.kind(), records.status(status));
    }

    public Acknowledgements.Barrier barrier(String kind, Message status) {
        report(kind, status, OutgoingRecord.Role.STATE);
        Acknowledgements run = acknowledgements;
        acknowledgements = new Acknowledgements(run);
        return new Acknowledgements.Barrier(run, emitted.get(emitted.size() - 1));
    }

    /** Has a listener told of each change of a stream, and each row of a snapshot, as its records are emitted. */
    public void onSent(Consumer<Change> listener) {
        onSent = listener;
    }

    public void warn(Status status) {
        LOG.warn("{}: {}", connector, status.message());
        report(status, OutgoingRecord.Role.NOTICE);
    }

    /** Emits a status record that stores an offset which is no split's. */
    public void store(Status status, Map<String, String> partition, Map<String, ?> offset) {
        add(new OutgoingRecord(partition, offset, records.status(status), OutgoingRecord.Role.NOTICE));
    }

    /** Emits what is new in a table's schema, if anything is. */
    public void announceSchema(Table table) {
        records.announce(table).forEach(this::addSchema);
    }

    /** Emits again the schema that was read back for a table's topic, so that the worker stores it after all. */
    public void announceUnstored(Table table, Map<String, ?> schema) {
        String topic = records.topic(table);
        Status notice = new Status("schema", topic, table, "Read back from the status topic.", null, null);
        barrier.send(topic, schema, records.status(notice), this::add);
    }

    /**
     * Infers from a change ahead of its turn, so that one commit stores its new fields too. Its records are discarded.
     */
    public void inferFrom(Change change) {
        long before = records.schemaConflicts();
        try {
            var unused = messagesOf(change, 0);
        } catch (SourceException unsendable) {
            // It stops the task when its turn comes, after the records in front of it.
        }
        conflictsAhead += records.schemaConflicts() - before;
    }

    /** A schema that the change has grown is emitted here and now, ahead of its records. */
    List<Message> messagesOf(Change change, int mark) {
        return afterSchemas(records.write(change, mark));
    }

    List<Message> messagesOf(Repair repair) {
        return afterSchemas(records.repair(repair.change(), repair.key()));
    }

    void noteSent(Change change) {
        onSent.accept(change);
    }

    private List<Message> afterSchemas(List<Message> messages) {
        int schemas = 0;
        while (schemas < messages.size() && messages.get(schemas).topicOfSchema() != null) {
            addSchema(messages.get(schemas++));
        }
        return schemas == 0 ? messages : messages.subList(schemas, messages.size());
    }

    /**
     * Emits an entry's records, unless one has a schema that is not stored yet. Then {@code resume} runs once it is, and
     * the records are made anew: other splits may have grown the schema meanwhile, and a topic's never goes back.
     */
    boolean offer(SplitQueue queue, QueueEntry entry, Runnable resume) {
        long before = records.schemaConflicts();
        made.clear();
        queue.makeRecords(entry, made);
        // Inside a Kafka transaction that cannot end yet, the schema is committed together with its rows.
        if (barrier.holdsAny()
                && !commitPoints.anyOpen()
                && made.stream().anyMatch(record -> barrier.holds(record.topic(), resume))) {
            conflictsAhead += records.schemaConflicts() - before;
            return false;
        }
        for (int i = 0; i < made.size(); i++) {
            add(made.get(i));
        }
        return true;
    }

    /** Called ahead of a queue's BEGIN. */
    void beginTransaction(SplitQueue queue) {
        commitPoints.begin(queue, emitted);
    }

    CommitPoints commitPoints() {
        return commitPoints;
    }

    boolean isFull() {
        return emittedBytes >= maxBytes;
    }

    /** Called when an empty queue gets an entry. */
    void enlist(SplitQueue queue) {
        unfinishedQueues++;
        ready.add(queue);
    }

    /** Called when a queue no longer waits for a schema to be stored. */
    void resume(SplitQueue queue) {
        ready.add(queue);
    }

    private void drain(SplitQueue queue) {
        try {
            if (queue.drain()) {
                unfinishedQueues--;
            } else if (commitPoints.isOpen(queue)) {
                // If splits took turns inside their transactions, there might never be a moment with none open.
                ready.addFirst(queue);
            } else if (!queue.isHeld()) {
                ready.add(queue);
            }
        } catch (RuntimeException e) {
            // The queue gets no further turn: nothing may follow an entry that could not be sent.
            unfinishedQueues--;
            throw e;
        }
    }

    private void addSchema(Message notice) {
        barrier.send(requireNonNull(notice.topicOfSchema()), requireNonNull(notice.schemaOffset()), notice, this::add);
    }

    private void add(OutgoingRecord record) {
        record.countIn(acknowledgements);
        emitted.add(record);
        emittedBytes += record.heapBytes();
    }
}
