package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Text as a String that loses nothing. A database may store any bytes, so each byte that is not UTF-8 becomes the lone
 * surrogate U+DC00 plus that byte, which no valid text decodes to. Python calls this {@code surrogateescape}. Most
 * converters turn every lone surrogate into the same question mark, so an identity holds them {@link #escaped}.
 */
public final class ExactText {
    private static final int ESCAPE = 0xDC00;
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(?:\\\\|u([dD][89a-fA-F]\\p{XDigit}{2}))");

    private ExactText() {}

    /** Decodes bytes, given as {@code readable} with U+FFFD for those that are not UTF-8. */
    public static String of(String readable, byte[] bytes, int at, int length) {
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
    public static byte[] bytes(String exact) {
        if (isValid(exact)) {
            return exact.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        exact.codePoints()
                .forEach(c -> bytes.writeBytes(
                        (c & ~0xFF) == ESCAPE
                                ? new byte[] {(byte) c}
                                : Character.toString(c).getBytes(UTF_8)));
        return bytes.toByteArray();
    }

    /** With U+FFFD for the bytes that are not UTF-8, as a record's value shows it. */
    public static String readable(String exact) {
        return isValid(exact) ? exact : new String(bytes(exact), UTF_8);
    }

    /** The text with each lone surrogate as its JSON escape. */
    public static String escaped(String text) {
        if (isValid(text)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(c -> escaped.append(isLone(c) ? "\\u%04X".formatted(c) : Character.toString(c)));
        return escaped.toString();
    }

    /** The inverse of {@link #escaped}. Jackson refuses such an escape in a name, but takes the character itself. */
    public static String unescapedInJson(String json) {
        return JSON_ESCAPE
                .matcher(json)
                .replaceAll(escape ->
                        escape.group(1) == null ? "$0" : Character.toString(HexFormat.fromHexDigits(escape.group(1))));
    }

    public static boolean isValid(String exact) {
        for (int i = 0; i < exact.length(); i++) {
            if (Character.isSurrogate(exact.charAt(i))) {
                return exact.codePoints().noneMatch(ExactText::isLone);
            }
        }
        return true;
    }

    private static boolean isLone(int codePoint) {
        return Character.getType(codePoint) == Character.SURROGATE;
    }
}
