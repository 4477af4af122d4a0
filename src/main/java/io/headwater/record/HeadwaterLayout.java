package io.headwater.record;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.TransactionOrder;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Value;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.key.JsonKey;
import io.headwater.record.key.Keys;
import io.headwater.record.layout.ChangesBlock;
import io.headwater.record.layout.LayoutOptions;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.Payload;
import io.headwater.record.layout.RecordContent;
import io.headwater.record.layout.RecordLayout;
import io.headwater.record.layout.SourceBlock;
import io.headwater.record.layout.ValueFormat;
import io.headwater.record.schema.Extent;
import io.headwater.record.size.SizeLimit;
import io.headwater.record.size.SizeRange;
import io.headwater.record.transaction.TransactionHeaders;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Headwater's own layout: an envelope or a flat row under a Struct key, held to the size limit. */
record HeadwaterLayout(
        Table table,
        String topic,
        Keys keys,
        FieldFilter filter,
        SourceBlock source,
        RowHeaderWriter rowHeaders,
        ValueFormat format,
        LayoutOptions layout,
        SizeLimit limit,
        JsonText json)
        implements RecordLayout {
    @Override
    public void write(Change change, int mark, List<Message> messages) {
        if (!filter.isEmpty()) {
            filter.requireIdentityKept(change);
        }
        Struct key = keys.of(change);
        if (change.operation() == Operation.DELETE) {
            delete(change, key, mark, messages);
            return;
        }
        Struct formerKey = keys.formerKey(change, key);
        RecordContent content;
        if (formerKey != null) {
            delete(change, formerKey, mark, messages);
            TransactionOrder order = change.origin().order();
            content = content(
                    Operation.CREATE,
                    null,
                    change.after(),
                    null,
                    order == null ? change : change.inOrder(order.next()));
        } else if (layout.changes() && change.delta() != null) {
            Value after = layout.updates().hasRow() ? change.after() : null;
            content = content(change.operation(), change.before(), after, filter.delta(change.delta()), change);
        } else {
            content = content(change.operation(), change.before(), change.after(), null, change);
        }
        messages.add(fitting(change, key, content, mark));
    }

    @Override
    public int rowCount(Change change) {
        return change.operation() == Operation.DELETE
                        || keys.areIdentities()
                        || keys.formerKey(change, keys.of(change)) == null
                ? 1
                : 2;
    }

    @Override
    public void repair(Change change, RowKey key, List<Message> messages) {
        if (change.operation() == Operation.DELETE) {
            delete(change, keys.of(key), 0, messages);
        } else {
            filter.requireIdentityKept(change);
            messages.add(
                    fitting(change, keys.of(key), content(change.operation(), null, change.after(), null, change), 0));
        }
    }

    @Override
    public RowKey key(Change change) {
        return keys.areIdentities()
                ? new RowKey(table, keys.rowFields(), change.identity().parts())
                : keys.rowKey(keys.of(change));
    }

    @Override
    public List<String> keyFields() {
        return keys.rowFields();
    }

    @Override
    public Message truncate(long commitMillis) {
        RecordContent content =
                new RecordContent(table, "t", null, null, null, new Origin(commitMillis, null, List.of()), null);
        return message(keys.ofTable(), format.write(content), null);
    }

    @Override
    public void evict() {
        format.evict();
    }

    private void delete(Change change, Struct key, int mark, List<Message> messages) {
        Value before = change.before() == null ? change.identityFields() : change.before();
        RecordContent content = content(Operation.DELETE, before, null, null, change);
        if (layout.flat()) {
            messages.add(flatDelete(key, requireNonNull(headers(content))));
            return;
        }
        messages.add(fitting(change, key, content, mark));
        if (keys.areUnique()) {
            messages.add(message(key, Payload.TOMBSTONE, null));
        }
    }

    private RecordContent content(
            Operation operation, @Nullable Value before, @Nullable Value after, @Nullable Delta delta, Change change) {
        return new RecordContent(
                table,
                operation.code(),
                before == null ? null : filter.row(before),
                after == null ? null : filter.row(after),
                delta,
                change.origin(),
                null);
    }

    private Message fitting(Change change, Struct key, RecordContent content, int mark) {
        boolean delete = content.op().equals(Operation.DELETE.code());
        RowKey other = rowHeaders.prefix() == null || keys.isIdentity(key) ? null : keys.rowKey(key);
        Headers headers = rowHeaders.addTo(headers(content), change.identity(), content.after(), delete, mark, other);
        if (change.bytes() > limit.maxBytes) {
            Extent extent = extent(content);
            if (extent.isFarOver(limit.maxBytes)) {
                SizeRange size = SizeRange.exactly(Math.max(extent.bytes(), limit.maxBytes + 1L));
                return oversize(change, key, content, headers, size, null);
            }
        }
        Payload payload = format.write(content);
        if (limit.fitsEasily(keys.atMost(key), payload, headers)) {
            return message(key, payload, headers);
        }
        SizeRange size = limit.measure(key, payload, headers);
        if (!limit.fits(size)) {
            payload = format.compact(content, payload);
            size = limit.measure(key, payload, headers);
        }
        Message whole = message(key, payload, headers);
        return limit.fits(size) ? whole : oversize(change, key, content, headers, size, whole);
    }

    private @Nullable Headers headers(RecordContent content) {
        return TransactionHeaders.addTo(layout.flat() ? source.headers(content, json) : null, content.origin());
    }

    private Extent extent(RecordContent content) {
        Extent extent = new Extent();
        Stream.of(layout.flat() ? null : content.before(), content.after())
                .filter(Objects::nonNull)
                .forEach(row -> row.walk(extent));
        if (content.changes() != null) {
            ChangesBlock.json(content.changes()).walk(extent);
        }
        return extent;
    }

    /** @param whole the record that may be too large, or null if it was not even built */
    private Message oversize(
            Change change,
            Struct key,
            RecordContent content,
            @Nullable Headers others,
            SizeRange size,
            @Nullable Message whole) {
        Message reference = null;
        SizeRange referenceSize = size;
        if (layout.oversize()) {
            Value identity = change.identityFields();
            boolean delete = content.op().equals(Operation.DELETE.code());
            Payload payload = format.write(new RecordContent(
                    table,
                    content.op(),
                    delete ? identity : null,
                    delete ? null : identity,
                    null,
                    content.origin(),
                    size.most()));
            Headers headers = new ConnectHeaders(others).addString("headwater.oversize", Long.toString(size.most()));
            reference = message(key, payload, headers);
            referenceSize = limit.measure(key, payload, headers);
            if (limit.fits(referenceSize)) {
                return reference;
            }
        }
        if (whole != null && limit.leavesToProducer(table, key, size)) {
            return whole;
        }
        if (reference != null && limit.leavesToProducer(table, key, referenceSize)) {
            return reference;
        }
        throw limit.refusal(table, key, size);
    }

    /** A key can be too large by itself. */
    private Message flatDelete(Struct key, Headers headers) {
        if (!limit.fitsEasily(keys.atMost(key), Payload.TOMBSTONE, headers)) {
            SizeRange size = limit.measure(key, Payload.TOMBSTONE, headers);
            if (!limit.fits(size) && !limit.leavesToProducer(table, key, size)) {
                throw limit.refusal(table, key, size);
            }
        }
        return message(key, Payload.TOMBSTONE, headers);
    }

    private Message message(Struct key, Payload payload, @Nullable Headers headers) {
        return JsonKey.isText(key)
                ? Message.of(topic, Schema.STRING_SCHEMA, key.get(JsonKey.FIELDS.get(0)), payload, headers)
                : Message.of(topic, key.schema(), key, payload, headers);
    }
}
