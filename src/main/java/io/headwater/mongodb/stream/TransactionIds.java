package io.headwater.mongodb.stream;

import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonKeyText;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DriverJson;
import io.headwater.mongodb.value.JsonStyle;
import io.headwater.spi.layout.LayoutName;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Formats {@code source.tx_id}: each part of an event's {@code lsid}, and then its {@code txnNumber}. The session's
 * {@code id} is not enough, since the server's internal transactions share it and each counts from zero.
 */
final class TransactionIds {
    /** Null unless the session is to be spelt as Debezium does. */
    private final @Nullable DriverJson debezium;

    private @Nullable BsonSlice lastSession;
    private String lastSessionText = "";

    TransactionIds(LayoutName layout) {
        debezium = layout == LayoutName.DEBEZIUM ? new DriverJson(JsonStyle.STRICT, false) : null;
    }

    @Nullable
    String of(MongoEvent event) {
        BsonSlice session = event.session;
        if (session == null || event.transactionNumber < 0) {
            return null;
        }
        if (lastSession == null || !lastSession.hasSameBytes(session)) {
            lastSession = session.copy();
            lastSessionText = debezium == null ? text(session) : debezium.write(session) + ":";
        }
        return lastSessionText + event.transactionNumber;
    }

    private static String text(BsonSlice session) {
        StringBuilder text = new StringBuilder();
        for (BsonFields part = session.fields(); part.next(); ) {
            text.append(
                            part.name().equals("uid")
                                    ? Base64.getEncoder()
                                            .encodeToString(
                                                    part.value().binary().getData())
                                    : BsonKeyText.of(part.value()).text())
                    .append(':');
        }
        return text.toString();
    }
}
