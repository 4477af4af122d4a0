package io.headwater.engine.record;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.field.FieldFilter;
import io.headwater.engine.schema.HeapSizes;
import io.headwater.engine.schema.Sizes;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Delta;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Origin;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.JsonText;
import io.headwater.engine.value.Value;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns one table's changes into messages. */
record TableWriter(
        Table table,
        String topic,
        Keys keys,
        FieldFilter filter,
        SourceBlock source,
        Format format,
        Layout layout,
        int maxBytes,
        JsonText json) {
    /** Covers Kafka's batch and record headers. */
    private static final int FRAMING_BYTES = 128;

    private static final long HEADER_HEAP_BYTES = 100;
    private static final int KEY_SHOWN = 500;

    void write(Change change, List<Message> messages) {
        if (!filter.isEmpty()) {
            checkIdentityIsKept(change);
        }
        Struct key = keys.of(change);
        if (change.operation() == Operation.DELETE) {
            delete(change, key, messages);
            return;
        }
        Struct left = keys.left(change, key);
        Content content;
        if (left != null) {
            delete(change, left, messages);
            content = content(Operation.CREATE, null, change.after(), null, change);
        } else if (layout.changes() && change.delta() != null) {
            content = content(change.operation(), change.before(), null, filter.delta(change.delta()), change);
        } else {
            content = content(change.operation(), change.before(), requireNonNull(change.after()), null, change);
        }
        messages.add(fitting(change, key, content));
    }

    Message truncate(long commitMillis) {
        Content content = new Content(table, "t", null, null, null, new Origin(commitMillis, null, List.of()), null);
        return message(keys.ofTable(), format.write(content), null);
    }

    private void delete(Change change, Struct key, List<Message> messages) {
        Value before = change.before() == null ? change.identityFields() : change.before();
        Content content = content(Operation.DELETE, before, null, null, change);
        if (layout.flat()) {
            messages.add(message(key, Payload.TOMBSTONE, source.headers(content, json)));
            return;
        }
        messages.add(fitting(change, key, content));
        if (keys.areUnique()) {
            messages.add(message(key, Payload.TOMBSTONE, null));
        }
    }

    private Content content(
            Operation operation, @Nullable Value before, @Nullable Value after, @Nullable Delta delta, Change change) {
        return new Content(
                table,
                operation.code(),
                before == null ? null : filter.row(before),
                after == null ? null : filter.row(after),
                delta,
                change.origin(),
                null);
    }

    /** Under {@code errors.tolerance=all} the worker would drop a record that is too large, and store its offset. */
    private Message fitting(Change change, Struct key, Content content) {
        Headers headers = layout.flat() ? source.headers(content, json) : null;
        Payload payload = format.write(content);
        long size = sizeIfOver(key, payload, headers);
        if (size == 0) {
            return message(key, payload, headers);
        }
        if (layout.oversize()) {
            Value identity = change.identityFields();
            boolean delete = content.op().equals(Operation.DELETE.code());
            Payload reference = format.write(new Content(
                    table,
                    content.op(),
                    delete ? identity : null,
                    delete ? null : identity,
                    null,
                    content.origin(),
                    size));
            Headers marked = (headers == null ? new ConnectHeaders() : headers)
                    .addString("headwater.oversize", Long.toString(size));
            if (sizeIfOver(key, reference, marked) == 0) {
                return message(key, reference, marked);
            }
        }
        String shown = StatusTopic.json(key);
        throw SourceException.fatal("The record of " + table + " with key "
                + shown.substring(0, Math.min(shown.length(), KEY_SHOWN)) + " is reckoned at " + size
                + " bytes, and record.max.bytes is " + maxBytes + ". To let it through, raise "
                + RecordSettings.PRODUCER_LIMIT + " (record.max.bytes follows it unless it is set) and the topic's "
                + "max.message.bytes. Or leave its large fields out with fields.exclude"
                + (layout.oversize() ? "." : ", or send its key alone with on.oversize=reference."));
    }

    /** Zero if the record fits. */
    private long sizeIfOver(Struct key, Payload payload, @Nullable Headers headers) {
        long around = FRAMING_BYTES + keys.atMost(key);
        if (headers != null) {
            for (Header header : headers) {
                around += header.key().length() + Sizes.of(header.value()) + 8;
            }
        }
        long size = around + payload.atMost() <= maxBytes ? 0 : around + format.size(payload);
        return size <= maxBytes ? 0 : size;
    }

    /** A shard key or a partition key is known only from the rows. */
    private void checkIdentityIsKept(Change change) {
        String altered = filter.firstHidden(change.identityFields());
        if (altered != null) {
            throw SourceException.fatal("The field " + altered + " identifies the rows of " + table
                    + ", so it cannot be hidden. Add it to fields.include if that is set, and take it out of "
                    + "fields.exclude and fields.mask.");
        }
    }

    private Message message(Struct key, Payload payload, @Nullable Headers headers) {
        long heapBytes = Message.BASE_HEAP_BYTES
                + HeapSizes.of(key)
                + payload.heapBytes()
                + (headers == null ? 0 : headers.size() * HEADER_HEAP_BYTES);
        return new Message(topic, key.schema(), key, payload.schema(), payload.value(), headers, null, null, heapBytes);
    }
}
