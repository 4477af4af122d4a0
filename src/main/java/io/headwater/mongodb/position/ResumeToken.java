package io.headwater.mongodb.position;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonTimestamp;

/**
 * Reads a resume token's {@code _data}. It is the hex of a sort key with these parts: cluster time, version, whether it
 * is an event's or only marks a time, the place in a transaction, whether it is an invalidation's, the collection's
 * UUID, the event's identifier, and a fragment's number. The byte 04 ends it.
 */
public final class ResumeToken {
    /** The digits up to the end of the cluster time. */
    static final int TIME_DIGITS = 18;

    private static final String UP_TO_AN_EVENT = "82.{16}2B..2C0100";
    private static final Pattern OF_EVENT = Pattern.compile(UP_TO_AN_EVENT);
    private static final Pattern COLLECTION = Pattern.compile(UP_TO_AN_EVENT + "(?:..){1,9}?6[EF]5A1004(.{32})");

    private ResumeToken() {}

    public static BsonTimestamp time(String data) {
        return new BsonTimestamp(HexFormat.fromHexDigitsToLong(data, 2, TIME_DIGITS));
    }

    /** Otherwise it is a high-water mark, which says only that the server has scanned up to its time. */
    public static boolean isOfEvent(String data) {
        return OF_EVENT.matcher(data).lookingAt();
    }

    /** The high-water mark of an event's time, which sorts before all events of that time and names no document. */
    public static String markBefore(String event) {
        int timeAndVersion = TIME_DIGITS + 4;
        return event.substring(0, timeAndVersion) + "29296E04";
    }

    /** The hex of the UUID of the collection in which the token's event took place. */
    public static Optional<String> collection(String data) {
        Matcher parts = COLLECTION.matcher(data);
        return parts.lookingAt() ? Optional.of(parts.group(1)) : Optional.empty();
    }

    /** An event's token up to its {@link #collection}. */
    static Optional<String> withoutDocument(String data) {
        Matcher parts = COLLECTION.matcher(data);
        return parts.lookingAt() ? Optional.of(parts.group()) : Optional.empty();
    }

    /** The token that a split event would have had in one piece. 29 is the number 0. */
    public static String ofWholeEvent(String firstFragment) {
        return firstFragment.replaceFirst("2904$", "04");
    }
}
