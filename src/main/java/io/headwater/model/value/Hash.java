package io.headwater.model.value;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A fast 64-bit hash, built up part by part. Topics hold its results, so it can never change. Not cryptographic. */
public final class Hash {
    private Hash() {}

    /** The finalizer of SplitMix64, in which each input bit affects every output bit. */
    public static long add(long hash, long value) {
        long mixed = (hash ^ value) + 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }

    public static long add(long hash, @Nullable String text) {
        if (text == null) {
            return add(hash, -1);
        }
        long result = add(hash, text.length());
        long word = 0;
        for (int i = 0; i < text.length(); i++) {
            word = word << 16 | text.charAt(i);
            if (i % 4 == 3) {
                result = add(result, word);
            }
        }
        return add(result, word);
    }

    public static long add(long hash, byte[] bytes, int offset, int length) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, length);
        long result = add(hash, length);
        while (buffer.remaining() >= Long.BYTES) {
            result = add(result, buffer.getLong());
        }
        long tail = 0;
        while (buffer.hasRemaining()) {
            tail = tail << 8 | (buffer.get() & 0xFF);
        }
        return add(result, tail);
    }
}
