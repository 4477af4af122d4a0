package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Hashes. {@code add} builds a fast one of 64 bits, part by part. Topics hold its results, so it can never change. */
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

    /** A cryptographic digest, by an algorithm that every JVM has. */
    public static byte[] digest(String algorithm, byte[] bytes) {
        try {
            return MessageDigest.getInstance(algorithm).digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The first bytes of a text's SHA-256, in hex. */
    public static String sha256(String text, int bytes) {
        return HexFormat.of().formatHex(digest("SHA-256", text.getBytes(UTF_8)), 0, bytes);
    }
}
