package io.headwater.mongodb.value;

import java.util.HexFormat;
import org.bson.BsonBinarySubType;
import org.jspecify.annotations.Nullable;

/**
 * Turns legacy UUIDs, binary subtype 3, into standard ones. Each old driver stored them in a byte order of its own, and
 * nothing in the value tells which.
 */
public enum LegacyUuids {
    /** Leaves them as they are. */
    BYTES(""),
    JAVA("76543210fedcba98"),
    CSHARP("3210547689abcdef"),
    PYTHON("0123456789abcdef");

    private static final int LENGTH = 16;

    /** For each byte of the standard UUID, its place in the legacy one, as a hex digit. */
    private final String order;

    LegacyUuids(String order) {
        this.order = order;
    }

    /** The value itself if it has none, or else a copy. */
    public BsonSlice convert(BsonSlice value) {
        BsonSlice copy = this == BYTES ? null : convert(value, value, null);
        return copy == null ? value : copy;
    }

    /** Both kinds have one size, so the copy is changed in place. It is made at the first that is found. */
    private @Nullable BsonSlice convert(BsonSlice whole, BsonSlice part, @Nullable BsonSlice copy) {
        if (part.isDocument() || part.isArray()) {
            for (BsonFields field = part.fields(); field.next(); ) {
                copy = convert(whole, field.value(), copy);
            }
        } else if (part.type == BsonSlice.BINARY
                && BsonSlice.int32(part.bytes, part.at) == LENGTH
                && part.bytes[part.at + 4] == BsonBinarySubType.UUID_LEGACY.getValue()) {
            copy = copy == null ? whole.copy() : copy;
            int at = part.at - whole.at;
            copy.bytes[at + 4] = BsonBinarySubType.UUID_STANDARD.getValue();
            for (int i = 0; i < LENGTH; i++) {
                copy.bytes[at + 5 + i] = part.bytes[part.at + 5 + HexFormat.fromHexDigit(order.charAt(i))];
            }
        }
        return copy;
    }
}
