package io.headwater.model.value;

import org.jspecify.annotations.Nullable;

/** Gives the same String for a name that recurs, so that it is decoded and hashed once. */
public final class FieldNameCache {
    private static final int SLOT_BITS = 13;
    private static final long MIX = 0x9E37_79B9_7F4A_7C15L;
    private static final int LONGEST = 128;

    /** Shared without a lock: an entry's fields are final, and one that is lost to a race is only made again. */
    private static final @Nullable FieldName[] CACHE = new FieldName[1 << SLOT_BITS];

    private FieldNameCache() {}

    public static String of(byte[] bytes, int at, int length) {
        return find(bytes, at, length).text();
    }

    public static FieldName find(byte[] bytes, int at, int length) {
        if (length > LONGEST || !FieldName.isReadable(bytes, at, length)) {
            return new FieldName(bytes, at, length);
        }
        int slot = (int) ((FieldName.hash(bytes, at, length) * MIX) >>> (Long.SIZE - SLOT_BITS));
        FieldName name = CACHE[slot];
        if (name == null || !name.isAt(bytes, at, length)) {
            name = new FieldName(bytes, at, length);
            CACHE[slot] = name;
        }
        return name;
    }
}
