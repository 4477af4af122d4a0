package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * JSON as UTF-8. A walk is well formed by construction, so this keeps no stack and checks nothing, and takes a third less
 * CPU than Jackson's generator. Every value is followed by a comma, which the end of its container takes back.
 */
final class JsonBuffer implements Visitor {
    private static final int LONGEST_ESCAPE = 6;
    private static final char DELETE = 0x7F;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    /** Names recur, so their JSON is kept. No lock is needed: an entry is immutable, and a lost one is made again. */
    private static final @Nullable Name[] NAMES = new Name[1 << 13];

    private static final int LONGEST_KEPT_NAME = 64;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Name(String text, byte[] json) {}

    private final boolean exactTypes;
    private byte[] bytes = new byte[128];
    private int size;

    JsonBuffer(boolean exactTypes) {
        this.exactTypes = exactTypes;
    }

    byte[] write(Value value) {
        size = 0;
        value.walk(this);
        return Arrays.copyOf(bytes, size - 1);
    }

    @Override
    public void beginObject() {
        room(1)[size++] = '{';
    }

    @Override
    public boolean field(String name) {
        int slot = name.hashCode() & (NAMES.length - 1);
        Name known = NAMES[slot];
        if (known != null && known.text.equals(name)) {
            System.arraycopy(known.json, 0, room(known.json.length), size, known.json.length);
            size += known.json.length;
            return true;
        }
        int start = size;
        text(name);
        bytes[size - 1] = ':';
        if (name.length() <= LONGEST_KEPT_NAME) {
            NAMES[slot] = new Name(name, Arrays.copyOfRange(bytes, start, size));
        }
        return true;
    }

    @Override
    public boolean field(byte[] utf8, int offset, int length) {
        text(utf8, offset, length);
        bytes[size - 1] = ':';
        return true;
    }

    @Override
    public void endObject() {
        end('}');
    }

    @Override
    public void beginList() {
        room(1)[size++] = '[';
    }

    @Override
    public void endList() {
        end(']');
    }

    @Override
    public void nullValue() {
        ascii("null");
    }

    @Override
    public void bool(boolean value) {
        ascii(value ? "true" : "false");
    }

    @Override
    public void integer(long value) {
        size = NumberOutput.outputLong(value, room(32), size);
        bytes[size++] = ',';
    }

    @Override
    public void int64(long value) {
        if (exactTypes) {
            ascii("{\"$numberLong\":\"" + value + "\"}");
        } else {
            integer(value);
        }
    }

    @Override
    public void fraction(double value) {
        long cents = Math.round(value * 100);
        if (cents > 0 && cents < 1_000_000_000 && cents / 100.0 == value) {
            // Prices and whole numbers, spelt as the general way would.
            integer(cents / 100);
            bytes[size - 1] = '.';
            integer(cents % 100 / 10);
            if (cents % 10 != 0) {
                size--;
                integer(cents % 10);
            }
        } else if (Double.isFinite(value)) {
            ascii(NumberOutput.toString(value, true));
        } else {
            ascii("{\"$numberDouble\":\"" + value + "\"}");
        }
    }

    @Override
    public void number(String literal) {
        ascii(literal);
    }

    private void ascii(String literal) {
        byte[] out = room(literal.length() + 1);
        int at = size;
        for (int i = 0; i < literal.length(); i++) {
            out[at++] = (byte) literal.charAt(i);
        }
        out[at] = ',';
        size = at + 1;
    }

    @Override
    public void text(String value) {
        int length = value.length();
        byte[] out = room(length + 3);
        int start = size + 1;
        for (int i = 0; i < length; i++) {
            char c = value.charAt(i);
            if (!ByteWords.isPlain(c)) {
                escaped(value);
                return;
            }
            out[start + i] = (byte) c;
        }
        quote(length);
    }

    /** Only ASCII is copied unread: a database may hold bytes that are not UTF-8, and a record must not. */
    @Override
    public void text(byte[] utf8, int offset, int length) {
        if (ByteWords.copyPlain(utf8, offset, length, room(length + 3 + Long.BYTES), size + 1)) {
            quote(length);
        } else {
            escaped(new String(utf8, offset, length, UTF_8));
        }
    }

    @Override
    public void special(Special value) {
        value.walkJson(this);
    }

    /** Half a surrogate pair has no UTF-8, so surrogates are escaped, as JsonConverter does. */
    private void escaped(String value) {
        room(1)[size++] = '"';
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            byte[] out = room(LONGEST_ESCAPE);
            if (ByteWords.isPlain(c) || c == DELETE) {
                out[size++] = (byte) c;
            } else if (c < 0x80 || Character.isSurrogate(c)) {
                int brief = "\"\\\n\r\t".indexOf(c);
                out[size++] = '\\';
                if (brief >= 0) {
                    out[size++] = (byte) "\"\\nrt".charAt(brief);
                } else {
                    ascii("u" + HEX.toHexDigits(c));
                    size--;
                }
            } else if (c < 0x800) {
                out[size++] = (byte) (0xC0 | c >> 6);
                out[size++] = (byte) (0x80 | (c & 0x3F));
            } else {
                out[size++] = (byte) (0xE0 | c >> 12);
                out[size++] = (byte) (0x80 | (c >> 6 & 0x3F));
                out[size++] = (byte) (0x80 | (c & 0x3F));
            }
        }
        ascii("\"");
    }

    /** Puts quotes around the text that has been copied in after the first one's place. */
    private void quote(int length) {
        bytes[size] = '"';
        bytes[size + length + 1] = '"';
        bytes[size + length + 2] = ',';
        size += length + 3;
    }

    private void end(char bracket) {
        size -= bytes[size - 1] == ',' ? 1 : 0;
        byte[] out = room(2);
        out[size++] = (byte) bracket;
        out[size++] = ',';
    }

    private byte[] room(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
        return bytes;
    }
}
