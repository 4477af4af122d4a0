package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gives the same String for a name that recurs, so that it is decoded and hashed once. */
public final class FieldNameCache {
    private static final int SLOT_BITS = 13;
    private static final long MIX = 0x9E37_79B9_7F4A_7C15L;
    private static final int LONGEST = 128;

    /** Shared without a lock: an entry's fields are final, and one that is lost to a race is only made again. */
    private static final @Nullable CachedName[] CACHE = new CachedName[1 << SLOT_BITS];

    /** Most names have at most 16 bytes, so their first and last eight identify them. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record CachedName(long head, long tail, int length, byte[] utf8, String name) {}

    private FieldNameCache() {}

    public static String of(byte[] bytes, int at, int length) {
        if (length == 0 || length > LONGEST || at + Long.BYTES > bytes.length) {
            return new String(bytes, at, length, UTF_8);
        }
        long head = ByteWords.word(bytes, at) << (Byte.SIZE * Math.max(0, Long.BYTES - length));
        long tail = length > Long.BYTES ? ByteWords.word(bytes, at + length - Long.BYTES) : 0;
        int slot = (int) (((31L * Long.hashCode(head) + Long.hashCode(tail)) * MIX) >>> (Long.SIZE - SLOT_BITS));
        CachedName entry = CACHE[slot];
        if (entry != null
                && entry.head == head
                && entry.tail == tail
                && entry.length == length
                && (length <= 2 * Long.BYTES || Arrays.equals(entry.utf8, 0, length, bytes, at, at + length))) {
            return entry.name;
        }
        String name = new String(bytes, at, length, UTF_8);
        CACHE[slot] = new CachedName(head, tail, length, Arrays.copyOfRange(bytes, at, at + length), name);
        return name;
    }
}
