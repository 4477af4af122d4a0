package io.headwater.record;

import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import io.headwater.model.value.Value;
import io.headwater.record.layout.RowHeader;
import java.util.function.BooleanSupplier;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Gives one table's records their {@link RowHeader}.
 *
 * @param prefix null for a topic that is a log, which is never reconciled
 * @param digests whether the table is compared with its topic
 */
record RowHeaderWriter(@Nullable String prefix, BooleanSupplier digests) {
    /**
     * @param row the new row after the field rules, or null for a delete or a partial update
     * @param key null where it is the row's identity
     */
    @Nullable
    Headers addTo(
            @Nullable Headers others,
            Identity identity,
            @Nullable Value row,
            boolean delete,
            int mark,
            @Nullable RowKey key) {
        if (prefix == null) {
            return others;
        }
        long digest = digests.getAsBoolean() && row != null ? row.digest() : 0;
        String text =
                RowHeader.text(prefix, mark, digest, delete, identity.parts().isEmpty() ? null : identity, key);
        return (others == null ? new ConnectHeaders() : others).addString(RowHeader.NAME, text);
    }
}
