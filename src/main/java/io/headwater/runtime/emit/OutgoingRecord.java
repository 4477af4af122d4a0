package io.headwater.runtime.emit;

import static java.util.Objects.requireNonNull;

import io.headwater.record.layout.Message;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record on its way to the worker. */
public final class OutgoingRecord extends SourceRecord {
    /** What it would mean if the worker dropped the record, and so did not store its offset. */
    public enum Role {
        /** Users may filter rows: a later record passes them. */
        ROW,
        /** The stored position goes stale. */
        NOTICE,
        /** State that no later record repeats, such as a schema, is never stored. */
        STATE
    }

    private final Role role;
    private final long heapBytes;

    // These are kept here, and not in the superclass, so that they can be released.
    private @Nullable Map<String, ?> offset;
    private @Nullable Object key;
    private @Nullable Object value;

    private boolean offsetWasRead;
    private boolean commitPoint;
    private @Nullable Acknowledgements run;
    private volatile @Nullable RecordMetadata metadata;

    OutgoingRecord(Map<String, ?> partition, @Nullable Map<String, ?> offset, Message message, Role role) {
        this(partition, offset, message, role, null);
    }

    OutgoingRecord(
            Map<String, ?> partition,
            @Nullable Map<String, ?> offset,
            Message message,
            Role role,
            @Nullable Integer kafkaPartition) {
        super(
                partition,
                null,
                message.topic(),
                kafkaPartition,
                message.keySchema(),
                null,
                message.valueSchema(),
                null,
                message.timestamp(),
                message.headers());
        this.offset = offset;
        this.key = message.key();
        this.value = message.value();
        this.role = role;
        this.heapBytes = message.heapBytes();
    }

    public Role role() {
        return role;
    }

    void countIn(Acknowledgements acknowledgements) {
        run = acknowledgements;
        acknowledgements.expectOne();
    }

    /** Called from the worker's threads, with where the record was written, or null if it was dropped. */
    public void settle(@Nullable RecordMetadata written) {
        metadata = written;
        requireNonNull(run).settleOne();
    }

    @Nullable
    RecordMetadata metadata() {
        return metadata;
    }

    public long heapBytes() {
        return heapBytes;
    }

    @Override
    public @Nullable Map<String, ?> sourceOffset() {
        offsetWasRead = true;
        return offset;
    }

    @Override
    public @Nullable Object key() {
        return key;
    }

    @Override
    public @Nullable Object value() {
        return value;
    }

    /** On the poll thread, once the worker has sent the record. */
    public void releaseContent() {
        offset = null;
        key = null;
        value = null;
        headers().clear();
    }

    void markCommitPoint() {
        commitPoint = true;
    }

    /** See {@link CommitPoints}. */
    public boolean isCommitPoint() {
        return commitPoint;
    }

    /** On the poll thread. A worker reads the offset of each record that it sends, before it polls again. */
    public boolean offsetWasRead() {
        return offsetWasRead;
    }

    // An exactly-once worker keeps records as the keys of a map, which would otherwise hash each whole value.
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    /** Workers put this into errors and logs, so it holds no content. */
    @Override
    public String toString() {
        return "record for " + topic() + " from " + sourcePartition();
    }
}
