package io.headwater.cosmos.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps identities apart that are not valid Unicode. JSON can hold half a surrogate pair, but UTF-8, and so most
 * converters and a stored position, turn every such half into the same question mark.
 */
public final class Surrogates {
    private static final char STRAY_BYTES = '\uDC00';
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|u([dD][89a-fA-F]\\p{XDigit}{2}))");

    private static final Pattern ID_ESCAPE = Pattern.compile("\\\\u(\\p{XDigit}{4})");

    private Surrogates() {}

    /** Reads UTF-8. A byte that is not valid becomes half a pair that holds it, as in Python's "surrogateescape". */
    public static String decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (STRAY_BYTES | (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    public static boolean areIn(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return text.codePoints().anyMatch(Surrogates::isHalf);
            }
        }
        return false;
    }

    /** Writes each half as its JSON escape. */
    static String escape(String text) {
        if (!areIn(text)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(c -> escaped.append(isHalf(c) ? "\\u%04X".formatted(c) : Character.toString(c)));
        return escaped.toString();
    }

    /** The same JSON, with surrogates as characters and not as escapes. */
    static String unescape(String json) {
        return ESCAPE.matcher(json)
                .replaceAll(escape ->
                        escape.group(1) == null ? "$0" : Character.toString(Integer.parseInt(escape.group(1), 16)));
    }

    /** The service's limits forbid a backslash in an id. Should one get in, it still can't pass for an escape. */
    public static String escapeId(String id) {
        return escape(id.replace("\\u", "\\u005Cu"));
    }

    /** Undoes {@link #escapeId}. */
    static String unescapeId(String escaped) {
        return ID_ESCAPE
                .matcher(escaped)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    private static boolean isHalf(int codePoint) {
        return Character.getType(codePoint) == Character.SURROGATE;
    }
}
