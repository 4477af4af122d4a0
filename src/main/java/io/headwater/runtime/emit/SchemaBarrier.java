package io.headwater.runtime.emit;

import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.record.Status;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.SchemaHeader;
import io.headwater.runtime.SchemaJournal;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Holds a topic's rows back until a crash can no longer lose their schema. A task would otherwise infer the new fields
 * again, perhaps as other types than its rows already have.
 *
 * <p>The wait ends when Kafka acknowledges the schema's notice, if the {@link SchemaJournal} can read that back. If
 * not, it ends when the worker has stored the schema, which an at-least-once worker does on an interval.
 */
public final class SchemaBarrier {

    /** What is known about reading notices back. The first one that is written is the trial for all. */
    private enum ReadBack {
        UNTRIED,
        TRYING,
        WORKS,
        FAILS
    }

    private record SentNotice(OutgoingRecord record, SchemaHeader header) {}

    private final OffsetCommitBarrier commitBarrier;
    private final SchemaJournal journal;
    private final RecordFactory records;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;

    /** By topic whose rows are held, what to do once they are not. */
    private final Map<String, List<Runnable>> closed = new HashMap<>();

    /** The latest notice of each of those topics, if it carries its schema. Oldest first. */
    private final Map<String, SentNotice> notices = new LinkedHashMap<>();

    private ReadBack readBack = ReadBack.UNTRIED;

    public SchemaBarrier(
            OffsetCommitBarrier commitBarrier,
            SchemaJournal journal,
            RecordFactory records,
            BackgroundExecutor background,
            WakeupClock clock) {
        this.commitBarrier = commitBarrier;
        this.journal = journal;
        this.records = records;
        this.wakeup = clock.wakeup(this::openAcknowledged);
        this.background = wakeup.wakingAfter(background);
    }

    /** Emits a schema's notice, and later the record which says that the worker has stored it. */
    void send(String topic, Map<String, ?> schema, Message notice, Consumer<OutgoingRecord> emit) {
        SchemaHeader header = journal.carrying(topic, schema);
        OutgoingRecord record = new OutgoingRecord(
                Map.of(StoredOffsets.SCHEMA, topic),
                schema,
                header == null ? notice : notice.withHeader(SchemaHeader.NAME, header.text()),
                OutgoingRecord.Role.STATE);
        emit.accept(record);
        closed.computeIfAbsent(topic, name -> new ArrayList<>());
        notices.remove(topic);
        if (header != null) {
            notices.put(topic, new SentNotice(record, header));
            wakeup.wake();
        }
        // Tasks can share a frozen schema's topic, so another's may be the one that is stored.
        commitBarrier.await(
                Map.of(StoredOffsets.SCHEMA, topic), stored -> !records.schemasGrow() || stored.equals(schema), () -> {
                    reportStored(topic, emit);
                    open(topic);
                });
    }

    boolean holdsAny() {
        return !closed.isEmpty();
    }

    /** Whether this topic's rows must wait. If so, {@code resume} runs when they need not any more. */
    boolean holds(String topic, Runnable resume) {
        List<Runnable> waiting = closed.get(topic);
        if (waiting != null) {
            waiting.add(resume);
        }
        return waiting != null;
    }

    private void openAcknowledged() {
        while (!notices.isEmpty() && (readBack == ReadBack.UNTRIED || readBack == ReadBack.WORKS)) {
            SentNotice oldest = notices.values().iterator().next();
            RecordMetadata written = oldest.record.metadata();
            if (written == null) {
                wakeup.wakeSoon();
                return;
            }
            if (readBack == ReadBack.UNTRIED) {
                readBack = ReadBack.TRYING;
                background.run(
                        () -> journal.canReadBack(oldest.header, written),
                        works -> readBack = works ? ReadBack.WORKS : ReadBack.FAILS);
            } else if (written.topic().equals(oldest.record.topic())) {
                open(oldest.header.topic());
            } else {
                notices.remove(oldest.header.topic());
            }
        }
    }

    private void open(String topic) {
        notices.remove(topic);
        List<Runnable> waiting = closed.remove(topic);
        if (waiting != null) {
            waiting.forEach(Runnable::run);
        }
    }

    private void reportStored(String topic, Consumer<OutgoingRecord> emit) {
        SchemaHeader header = journal.stored(topic);
        if (header != null) {
            Status status = new Status("schema-stored", topic, null, "The worker has stored the schema.", null, null);
            emit.accept(new OutgoingRecord(
                    Map.of("status", status.kind()),
                    null,
                    records.status(status).withHeader(SchemaHeader.NAME, header.text()),
                    OutgoingRecord.Role.NOTICE));
        }
    }
}
