package io.headwater.record;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.value.Value;
import io.headwater.record.key.Keys;
import io.headwater.record.layout.RecordContent;
import io.headwater.record.layout.RowHeader;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Gives one table's records their {@link RowHeader}.
 *
 * @param prefix null for a topic that is a log, which is never reconciled
 * @param digests whether the table is ever compared with its topic
 */
record RowHeaderWriter(@Nullable String prefix, Keys keys, boolean digests) {
    @Nullable
    Headers addTo(@Nullable Headers others, Change change, Struct key, RecordContent content, int mark) {
        if (prefix == null) {
            return others;
        }
        Value row = content.after();
        String text = RowHeader.text(
                prefix,
                mark,
                digests && row != null ? row.digest() : 0,
                content.op().equals(Operation.DELETE.code()),
                change.identity().parts().isEmpty() ? null : change.identity(),
                keys.isIdentity(key) ? null : keys.rowKey(key));
        return (others == null ? new ConnectHeaders() : others).addString(RowHeader.NAME, text);
    }
}
