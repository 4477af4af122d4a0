package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headwater.model.value.ByteWords;
import java.util.Arrays;
import java.util.HexFormat;

/** Gathers JSON as UTF-8, and escapes strings as the Java driver does. */
final class DriverTextBuffer {
    private static final int FIRST_SIZE = 256;
    private static final int KEPT_SIZE = 1 << 20;

    /** A bit for each {@link Character#getType} that the driver escapes. */
    private static final int ESCAPED_TYPES = 1 << Character.UNASSIGNED
            | 1 << Character.MODIFIER_LETTER
            | 1 << Character.NON_SPACING_MARK
            | 1 << Character.ENCLOSING_MARK
            | 1 << Character.COMBINING_SPACING_MARK
            | 1 << Character.LINE_SEPARATOR
            | 1 << Character.PARAGRAPH_SEPARATOR
            | 1 << Character.CONTROL
            | 1 << Character.FORMAT
            | 1 << Character.PRIVATE_USE
            | 1 << Character.SURROGATE;

    private byte[] bytes = new byte[FIRST_SIZE];
    private int size;

    /** Empties the buffer. */
    String take() {
        String text = new String(bytes, 0, size, UTF_8);
        clear();
        return text;
    }

    void clear() {
        size = 0;
        bytes = bytes.length > KEPT_SIZE ? new byte[FIRST_SIZE] : bytes;
    }

    void add(char ascii) {
        room(1)[size++] = (byte) ascii;
    }

    void add(long number) {
        size = NumberOutput.outputLong(number, room(24), size);
    }

    void add(char first, char second) {
        byte[] out = room(2);
        out[size] = (byte) first;
        out[size + 1] = (byte) second;
        size += 2;
    }

    void add(byte[] utf8) {
        System.arraycopy(utf8, 0, room(utf8.length), size, utf8.length);
        size += utf8.length;
    }

    void add(String json) {
        add(json.getBytes(UTF_8));
    }

    void addQuoted(String text) {
        byte[] out = room(text.length() + 2);
        int at = size;
        out[at++] = '"';
        int i = 0;
        for (; i < text.length() && ByteWords.isPlain(text.charAt(i)); i++) {
            out[at++] = (byte) text.charAt(i);
        }
        size = at;
        for (; i < text.length(); i++) {
            addEscaped(text.charAt(i));
        }
        add('"');
    }

    void addQuoted(byte[] utf8, int offset, int length) {
        byte[] out = room(length + 2 + Long.BYTES);
        int at = size;
        if (ByteWords.copyPlain(utf8, offset, length, out, at + 1)) {
            out[at] = '"';
            out[at + length + 1] = '"';
            size = at + length + 2;
        } else {
            addQuoted(new String(utf8, offset, length, UTF_8));
        }
    }

    private void addEscaped(char c) {
        int brief = c > '\\' ? -1 : "\"\\\b\f\n\r\t".indexOf(c);
        if (brief >= 0) {
            add('\\', "\"\\bfnrt".charAt(brief));
        } else if ((ESCAPED_TYPES >> Character.getType(c) & 1) != 0) {
            add("\\u" + HexFormat.of().toHexDigits(c));
        } else if (c < 0x80) {
            add(c);
        } else {
            addWide(c);
        }
    }

    /** No surrogate gets here, since those are escaped. */
    private void addWide(char c) {
        if (c < 0x800) {
            add((char) (0xC0 | c >> 6));
        } else {
            add((char) (0xE0 | c >> 12), (char) (0x80 | (c >> 6 & 0x3F)));
        }
        add((char) (0x80 | (c & 0x3F)));
    }

    private byte[] room(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
        return bytes;
    }
}
