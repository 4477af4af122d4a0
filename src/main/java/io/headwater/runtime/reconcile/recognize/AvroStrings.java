package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Reads consecutive strings of Avro's binary encoding. Throws {@link IllegalArgumentException} for anything else. */
final class AvroStrings {
    private final byte[] bytes;
    private int position;

    AvroStrings(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    String next() {
        int length = nextCount();
        require(length <= bytes.length - position);
        position += length;
        return new String(bytes, position - length, length, UTF_8);
    }

    /** A union of null and string. */
    @Nullable
    String nextOptional() {
        int branch = nextCount();
        require(branch <= 1);
        return branch == 0 ? null : next();
    }

    void skipLong() {
        do {
            require(position < bytes.length);
        } while (bytes[position++] < 0);
    }

    void skipBoolean() {
        require(position < bytes.length && (bytes[position++] & ~1) == 0);
    }

    boolean isAtEnd() {
        return position == bytes.length;
    }

    /** A zigzag varint that is not negative. */
    private int nextCount() {
        int zigzag = 0;
        for (int shift = 0; shift == 0 || bytes[position - 1] < 0; shift += 7) {
            require(position < bytes.length && shift < 28);
            zigzag |= (bytes[position++] & 0x7F) << shift;
        }
        require(zigzag % 2 == 0);
        return zigzag / 2;
    }

    private static void require(boolean isAvro) {
        if (!isAvro) {
            throw new IllegalArgumentException("not an Avro string");
        }
    }
}
