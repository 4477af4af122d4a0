package io.headwater.record.transaction;

import io.headwater.model.Origin;
import io.headwater.model.TransactionOrder;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Tells a row's place in its transaction. Headers do that for every shape and format, and change no schema. */
public final class TransactionHeaders {
    public static final String ID = "headwater.transaction.id";
    public static final String TOTAL_ORDER = "headwater.transaction.total_order";
    public static final String TABLE_ORDER = "headwater.transaction.data_collection_order";

    private TransactionHeaders() {}

    /** Adds none for a row that was not counted in a transaction. */
    public static @Nullable Headers addTo(@Nullable Headers others, Origin origin) {
        TransactionOrder order = origin.order();
        if (order == null) {
            return others;
        }
        return (others == null ? new ConnectHeaders() : others)
                .addString(ID, origin.transaction())
                .addString(TOTAL_ORDER, Long.toString(order.total()))
                .addString(TABLE_ORDER, Long.toString(order.inTable()));
    }
}
