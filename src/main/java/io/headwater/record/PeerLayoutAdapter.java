package io.headwater.record;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.Payload;
import io.headwater.record.layout.RecordLayout;
import io.headwater.record.layout.RowHeader;
import io.headwater.record.schema.HeapSizes;
import io.headwater.record.size.PeerSizes;
import io.headwater.record.size.SizeLimit;
import io.headwater.record.transaction.TransactionHeaders;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Another connector's layout, with what the engine does for all of them: field rules, the row header and the size limit.
 *
 * @param keyFields the names of an identity's parts
 * @param headerPrefix null for a topic that is a log, which is never reconciled
 * @param digests whether the table is ever compared with its topic
 */
record PeerLayoutAdapter(
        Table table,
        String topic,
        PeerFormat format,
        FieldFilter filter,
        List<String> keyFields,
        @Nullable String headerPrefix,
        boolean digests,
        SizeLimit limit,
        PeerSizes sizes)
        implements RecordLayout {
    @Override
    public void write(Change change, int mark, List<Message> messages) {
        write(change, format.keySpelling(change), mark, messages);
    }

    @Override
    public int rowCount(Change change) {
        return format.hasRecord(change) ? 1 : 0;
    }

    @Override
    public void repair(Change change, RowKey key, List<Message> messages) {
        write(change, key.spelling(), 0, messages);
    }

    @Override
    public RowKey key(Change change) {
        String spelling = format.keySpelling(change);
        return spelling == null
                ? new RowKey(table, keyFields, change.identity().parts())
                : RowKey.spelt(table, spelling);
    }

    @Override
    public Message truncate(long commitMillis) {
        throw new IllegalStateException("on.drop=truncate is refused under this record.layout");
    }

    @Override
    public void evict() {}

    private void write(Change unfiltered, @Nullable String spelling, int mark, List<Message> messages) {
        Change change = filter.isEmpty() ? unfiltered : filtered(unfiltered);
        List<PeerRecord> records = new ArrayList<>(2);
        format.write(change, spelling, records);
        for (int i = 0; i < records.size(); i++) {
            PeerRecord record = records.get(i);
            Headers headers = i == 0 ? TransactionHeaders.addTo(record.headers(), change.origin()) : record.headers();
            if (headerPrefix != null && record.value() != null) {
                headers = (headers == null ? new ConnectHeaders() : headers)
                        .addString(RowHeader.NAME, rowHeader(headerPrefix, change, spelling, mark));
            }
            messages.add(fitting(change, record, headers));
        }
    }

    private Change filtered(Change change) {
        filter.requireIdentityKept(change);
        return new Change(
                change.table(),
                change.operation(),
                change.identity(),
                change.identityFields(),
                change.before() == null ? null : filter.row(change.before()),
                change.after() == null ? null : filter.row(change.after()),
                change.delta() == null ? null : filter.delta(change.delta()),
                change.origin(),
                change.bytes());
    }

    private String rowHeader(String prefix, Change change, @Nullable String spelling, int mark) {
        Value row = change.after();
        return RowHeader.text(
                prefix,
                mark,
                digests && row != null ? row.digest() : 0,
                change.operation() == Operation.DELETE,
                change.identity().parts().isEmpty() ? null : change.identity(),
                spelling == null ? null : RowKey.spelt(table, spelling));
    }

    private Message fitting(Change change, PeerRecord record, @Nullable Headers headers) {
        Object value = record.value();
        Payload payload = new Payload(
                record.valueSchema(), value, sizes.atMost(record.valueSchema(), value), HeapSizes.of(value));
        limit.require(change, record.key(), sizes.atMost(record.keySchema(), record.key()), payload, headers);
        return new Message(
                topic,
                record.keySchema(),
                record.key(),
                record.valueSchema(),
                value,
                headers,
                null,
                null,
                Message.heapBytes(record.key(), payload, headers),
                record.timestamp());
    }
}
