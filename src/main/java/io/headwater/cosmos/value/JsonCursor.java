package io.headwater.cosmos.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.headwater.model.SourceException;
import io.headwater.model.value.ByteWords;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.FieldNameCache;
import io.headwater.model.value.Visitor;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Steps through JSON where it lies, and lends a visitor its text without decoding it. Unlike Jackson's byte parser, it takes
 * all that the service may have accepted: bytes that are not UTF-8, half a surrogate pair, and names or numbers of any length.
 */
final class JsonCursor {
    /** The service allows 128. */
    private static final int DEEPEST = 1000;

    /** So many digits, and a power of ten up to theirs, are exact in a double. Their quotient is then rounded correctly. */
    private static final int EXACT_DIGITS = 15;

    private static final Pattern INTEGER = Pattern.compile("-?\\d+");

    private final byte[] bytes;
    private int at;
    private int depth;

    JsonCursor(byte[] bytes) {
        this.bytes = bytes;
    }

    /** The index after all that has been read. */
    int position() {
        return at;
    }

    /** Moves into the next value if it begins with this bracket. */
    boolean enter(char bracket) {
        if (peek() != bracket) {
            return false;
        }
        if (++depth > DEEPEST) {
            throw malformed();
        }
        at++;
        return true;
    }

    void enterObject() {
        if (!enter('{')) {
            throw malformed();
        }
    }

    /** Whether the object or list has another member. If not, moves out of it. */
    boolean hasNext() {
        byte next = peek();
        if (next == '}' || next == ']') {
            at++;
            depth--;
            return false;
        }
        at += next == ',' ? 1 : 0;
        return true;
    }

    /** Reads the name of an object's member. */
    String name() {
        int start = require('"');
        String name = passPlainText() ? FieldNameCache.of(bytes, start, at - 1 - start) : decode(start);
        require(':');
        return name;
    }

    void skip() {
        if (enter('{')) {
            while (hasNext()) {
                require('"');
                passPlainText();
                require(':');
                skip();
            }
        } else if (enter('[')) {
            while (hasNext()) {
                skip();
            }
        } else if (bytes[at] == '"') {
            at++;
            passPlainText();
        } else {
            passLiteral();
        }
    }

    /** Reads a value, and reports it. */
    void walk(Visitor visitor) {
        if (enter('{')) {
            visitor.beginObject();
            while (hasNext()) {
                int start = require('"');
                boolean wanted =
                        passPlainText() ? visitor.field(bytes, start, at - 1 - start) : visitor.field(decode(start));
                require(':');
                walkOrSkip(wanted, visitor);
            }
            visitor.endObject();
        } else if (enter('[')) {
            visitor.beginList();
            while (hasNext()) {
                walk(visitor);
            }
            visitor.endList();
        } else {
            scalar(visitor);
        }
    }

    void walkOrSkip(boolean wanted, Visitor visitor) {
        if (wanted) {
            walk(visitor);
        } else {
            skip();
        }
    }

    private void scalar(Visitor visitor) {
        int start = at;
        if (bytes[start] == '"') {
            at++;
            if (passPlainText()) {
                visitor.text(bytes, start + 1, at - start - 2);
            } else {
                visitor.text(decode(start + 1));
            }
            return;
        }
        passLiteral();
        switch (bytes[start]) {
            case 't' -> visitor.bool(true);
            case 'f' -> visitor.bool(false);
            case 'n' -> visitor.nullValue();
            default -> number(start, visitor);
        }
    }

    private void number(int start, Visitor visitor) {
        int sign = bytes[start] == '-' ? -1 : 1;
        int first = sign < 0 ? start + 1 : start;
        boolean simple = first < at && at - first <= EXACT_DIGITS;
        long digits = 0;
        long divisor = 0;
        for (int i = first; simple && i < at; i++) {
            if (bytes[i] == '.' && divisor == 0) {
                divisor = 1;
            } else {
                simple = bytes[i] >= '0' && bytes[i] <= '9';
                digits = 10 * digits + bytes[i] - '0';
                divisor *= 10;
            }
        }
        if (!simple) {
            rareNumber(new String(bytes, start, at - start, ISO_8859_1), visitor);
        } else if (divisor == 0) {
            visitor.integer(sign * digits);
        } else {
            visitor.fraction(sign * ((double) digits / divisor));
        }
    }

    private static void rareNumber(String literal, Visitor visitor) {
        if (!INTEGER.matcher(literal).matches()) {
            visitor.fraction(parseDouble(literal));
        } else if (NumberInput.inLongRange(literal.substring(literal.indexOf('-') + 1), literal.startsWith("-"))) {
            visitor.integer(Long.parseLong(literal));
        } else {
            visitor.number(literal);
        }
    }

    private static double parseDouble(String literal) {
        try {
            return NumberInput.parseDouble(literal, true);
        } catch (NumberFormatException e) {
            throw malformed();
        }
    }

    /** Moves past the closing quote, and tells whether all that lay before it was plain. */
    private boolean passPlainText() {
        int end = ByteWords.endOfPlain(bytes, at, bytes.length);
        boolean plain = true;
        while (end < bytes.length && bytes[end] != '"') {
            plain = false;
            end = ByteWords.endOfPlain(bytes, end + (bytes[end] == '\\' ? 2 : 1), bytes.length);
        }
        if (end == bytes.length) {
            throw malformed();
        }
        at = end + 1;
        return plain;
    }

    private void passLiteral() {
        int start = at;
        while (at < bytes.length && bytes[at] > ' ' && bytes[at] != ',' && bytes[at] != '}' && bytes[at] != ']') {
            at++;
        }
        if (at == start) {
            throw malformed();
        }
    }

    /** The text that has just been passed, as {@link ExactText}. */
    private String decode(int start) {
        int length = at - 1 - start;
        String written = ExactText.of(new String(bytes, start, length, UTF_8), bytes, start, length);
        int escape = written.indexOf('\\');
        if (escape < 0) {
            return written;
        }
        StringBuilder text = new StringBuilder(written.length());
        int from = 0;
        for (; escape >= 0; escape = written.indexOf('\\', from)) {
            text.append(written, from, escape).append(unescape(written, escape + 1));
            from = escape + (written.charAt(escape + 1) == 'u' ? 6 : 2);
        }
        return text.append(written, from, written.length()).toString();
    }

    private static char unescape(String written, int at) {
        try {
            return written.charAt(at) == 'u'
                    ? (char) HexFormat.fromHexDigits(written, at + 1, at + 5)
                    : "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(written.charAt(at)));
        } catch (NumberFormatException | IndexOutOfBoundsException e) {
            throw malformed();
        }
    }

    /** Moves past this character, and returns the new position. */
    private int require(char expected) {
        if (peek() != expected) {
            throw malformed();
        }
        return ++at;
    }

    /** Moves past any white space. */
    private byte peek() {
        for (; at < bytes.length; at++) {
            if (bytes[at] > ' ') {
                return bytes[at];
            }
        }
        throw malformed();
    }

    private static SourceException malformed() {
        return SourceException.outage("Cosmos DB gave a page of the change feed that is not JSON. Check any proxy"
                + " between the worker and cosmos.endpoint.");
    }
}
