package io.headwater.record;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.Payload;
import io.headwater.record.layout.RecordLayout;
import io.headwater.record.size.PeerSizes;
import io.headwater.record.size.SizeLimit;
import io.headwater.record.transaction.TransactionHeaders;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Another connector's layout, with what the engine does for all of them: field rules, the row header and the size limit.
 *
 * @param keyFields the names of an identity's parts
 */
record PeerLayoutAdapter(
        Table table,
        String topic,
        PeerFormat format,
        FieldFilter filter,
        List<String> keyFields,
        RowHeaderWriter rowHeaders,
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

    private void write(Change unfiltered, @Nullable String spelling, int mark, List<Message> messages) {
        Change change = filter.isEmpty() ? unfiltered : filtered(unfiltered);
        List<PeerRecord> records = new ArrayList<>(2);
        format.write(change, spelling, records);
        for (int i = 0; i < records.size(); i++) {
            PeerRecord record = records.get(i);
            Headers headers = i == 0 ? TransactionHeaders.addTo(record.headers(), change.origin()) : record.headers();
            if (record.value() != null) {
                RowKey key = spelling == null ? null : RowKey.spelt(table, spelling);
                boolean delete = change.operation() == Operation.DELETE;
                headers = rowHeaders.addTo(headers, change.identity(), change.after(), delete, mark, key);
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

    private Message fitting(Change change, PeerRecord record, @Nullable Headers headers) {
        Object value = record.value();
        Payload payload = sizes.payload(record.valueSchema(), value);
        limit.require(change, record.key(), sizes.atMost(record.keySchema(), record.key()), payload, headers);
        return Message.of(topic, record.keySchema(), record.key(), payload, headers)
                .at(record.timestamp());
    }
}
