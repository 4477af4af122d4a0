package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A name with its UTF-8, to be recognised where it recurs. Most have at most 16 bytes, so their first and last eight identify them. */
public final class FieldName {
    private final String text;
    private final byte[] utf8;
    private final int length;
    private final long head;
    private final long tail;

    FieldName(byte[] bytes, int at, int length) {
        this.text = new String(bytes, at, length, UTF_8);
        this.utf8 = Arrays.copyOfRange(bytes, at, at + length + Long.BYTES);
        this.length = length;
        this.head = head(utf8, 0, length);
        this.tail = tail(utf8, 0, length);
    }

    public String text() {
        return text;
    }

    public boolean isAt(byte[] bytes, int at, int length) {
        return this.length == length
                && isReadable(bytes, at, length)
                && head == head(bytes, at, length)
                && tail == tail(bytes, at, length)
                && (length <= 2 * Long.BYTES || Arrays.equals(utf8, 0, length, bytes, at, at + length));
    }

    /** Whether {@link #hash} may be called. */
    static boolean isReadable(byte[] bytes, int at, int length) {
        return length > 0 && at + Long.BYTES <= bytes.length;
    }

    static long hash(byte[] bytes, int at, int length) {
        return 31L * Long.hashCode(head(bytes, at, length)) + Long.hashCode(tail(bytes, at, length));
    }

    private static long head(byte[] bytes, int at, int length) {
        return ByteWords.word(bytes, at) << (Byte.SIZE * Math.max(0, Long.BYTES - length));
    }

    private static long tail(byte[] bytes, int at, int length) {
        return length > Long.BYTES ? ByteWords.word(bytes, at + length - Long.BYTES) : 0;
    }
}
