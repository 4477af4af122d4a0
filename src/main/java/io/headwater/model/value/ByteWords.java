package io.headwater.model.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches bytes eight at a time. Each test sets the high bit of a byte that meets it. A borrow can set that of later bytes
 * too, but never of an earlier one, so the lowest bit that is set marks the first match.
 */
public final class ByteWords {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = ONES << 7;

    private ByteWords() {}

    /** Eight bytes, little-endian. */
    public static long word(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    /** There must be one. */
    public static int firstZero(byte[] bytes, int from) {
        int at = from;
        for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
            long word = word(bytes, at);
            long found = (word - ONES) & ~word & HIGH_BITS;
            if (found != 0) {
                return at + first(found);
            }
        }
        while (bytes[at] != 0) {
            at++;
        }
        return at;
    }

    /** The index of the first byte that is not {@link #isPlain plain}, or else {@code to}. */
    public static int endOfPlain(byte[] bytes, int from, int to) {
        int at = from;
        for (; at < to && at + Long.BYTES <= bytes.length; at += Long.BYTES) {
            long found = notPlain(word(bytes, at));
            if (found != 0) {
                return Math.min(to, at + first(found));
            }
        }
        while (at < to && isPlain(bytes[at])) {
            at++;
        }
        return Math.min(to, at);
    }

    /** Copies bytes, and tells whether all were plain. The target needs room for a word more, which may be overwritten. */
    public static boolean copyPlain(byte[] source, int from, int length, byte[] target, int at) {
        if (from + length + Long.BYTES > source.length) {
            System.arraycopy(source, from, target, at, length);
            return endOfPlain(source, from, from + length) == from + length;
        }
        int copied = 0;
        long found;
        do {
            long word = word(source, from + copied);
            LONG.set(target, at + copied, word);
            found = notPlain(word);
            copied += Long.BYTES;
        } while (found == 0 && copied < length);
        return copied - Long.BYTES + first(found) >= length;
    }

    /** Whether it is printable ASCII that a JSON string holds without an escape. */
    public static boolean isPlain(int c) {
        return c >= ' ' && c < 0x7F && c != '"' && c != '\\';
    }

    private static long notPlain(long word) {
        long notPrintable = word | (word + ONES) | (word - ' ' * ONES);
        long escaped = ((word ^ ('"' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES);
        return (notPrintable | escaped) & HIGH_BITS;
    }

    private static int first(long found) {
        return Long.numberOfTrailingZeros(found) >>> 3;
    }
}
