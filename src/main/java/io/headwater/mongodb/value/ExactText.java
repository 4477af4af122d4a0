package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * BSON text as a String that loses nothing. The server stores any bytes, so each byte that is not UTF-8 becomes the lone
 * surrogate U+DC00 plus that byte, which no valid text decodes to. Python calls this {@code surrogateescape}.
 */
public final class ExactText {
    private static final int ESCAPE = 0xDC00;
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(?:u(DC\\p{XDigit}{2})|.)");

    private ExactText() {}

    /** @param readable the same bytes, decoded with U+FFFD for those that are not UTF-8 */
    static String of(String readable, byte[] bytes, int at, int length) {
        if (readable.indexOf('\uFFFD') < 0) {
            return readable;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, at, length);
        CharBuffer out = CharBuffer.allocate(length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (ESCAPE | (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    /** The stored bytes. */
    static byte[] bytes(String exact) {
        if (isValid(exact)) {
            return exact.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        exact.codePoints()
                .forEach(c -> bytes.writeBytes(
                        isEscape(c)
                                ? new byte[] {(byte) c}
                                : Character.toString(c).getBytes(UTF_8)));
        return bytes.toByteArray();
    }

    /** With U+FFFD for the bytes that are not UTF-8, as a record's value shows it. */
    public static String readable(String exact) {
        return isValid(exact) ? exact : new String(bytes(exact), UTF_8);
    }

    /** JSON text with its lone surrogates as escapes, since no converter could write them as they are. */
    static String escapedInJson(String json) {
        if (isValid(json)) {
            return json;
        }
        StringBuilder escaped = new StringBuilder();
        json.codePoints().forEach(c -> escaped.append(isEscape(c) ? "\\u%04X".formatted(c) : Character.toString(c)));
        return escaped.toString();
    }

    /** The inverse of {@link #escapedInJson}. Jackson refuses such an escape in a name, but takes the character itself. */
    static String unescapedInJson(String json) {
        return JSON_ESCAPE
                .matcher(json)
                .replaceAll(escape ->
                        escape.group(1) == null ? "$0" : Character.toString(HexFormat.fromHexDigits(escape.group(1))));
    }

    static boolean isValid(String exact) {
        for (int i = 0; i < exact.length(); i++) {
            if (Character.isSurrogate(exact.charAt(i))) {
                return exact.codePoints().noneMatch(ExactText::isEscape);
            }
        }
        return true;
    }

    private static boolean isEscape(int codePoint) {
        return (codePoint & ~0xFF) == ESCAPE;
    }
}
