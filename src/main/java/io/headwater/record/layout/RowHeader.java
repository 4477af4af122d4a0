package io.headwater.record.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The header that lets a connector recognise its rows in a topic, whatever transforms and converters made of their keys
 * and values. Its text needs no escaping in JSON, so it can be found inside whatever a header converter wraps it in:
 *
 * <pre>hw1/writer/database/table/mark/digest;identity part/...;key field/key part/...</pre>
 *
 * @param writer a hash of the connector's name
 * @param mark the random number of the reconciliation that the table was waiting for, or zero. It tells the rows that
 *     were sent since that was requested
 * @param digest of the row after the field rules, or zero if it was not worked out
 * @param identity null if it was too long to repeat
 * @param key null unless {@code key.fields} or {@code key.format} made it, and then also if it was too long
 */
public record RowHeader(
        int writer,
        Table table,
        int mark,
        long digest,
        boolean delete,
        @Nullable Identity identity,
        @Nullable RowKey key) {
    public static final String NAME = "headwater.row";

    private static final String FORMAT = "hw1/";
    private static final String DELETE = "-";
    private static final String NULL = "~";
    private static final int MAX_LENGTH = 2000;

    public static int writerOf(String connector) {
        return (int) Hash.add(0, connector);
    }

    /** The part that all of a table's headers share. */
    public static String prefix(int writer, Table table) {
        StringBuilder text = new StringBuilder(FORMAT).append(Integer.toHexString(writer));
        append(text, '/', table.database());
        append(text, '/', table.name());
        return text.append('/').toString();
    }

    public static String text(
            String prefix, int mark, long digest, boolean delete, @Nullable Identity identity, @Nullable RowKey key) {
        StringBuilder text = new StringBuilder(prefix.length() + 64).append(prefix);
        text.append(mark == 0 ? "" : Integer.toHexString(mark)).append('/');
        text.append(delete ? DELETE : digest == 0 ? "" : Long.toHexString(digest));
        int withoutKeys = text.length();
        for (int i = 0; identity != null && i < identity.parts().size(); i++) {
            append(text, i == 0 ? ';' : '/', identity.parts().get(i));
        }
        for (int i = 0; identity != null && key != null && i < key.fields().size(); i++) {
            append(text, i == 0 ? ';' : '/', key.fields().get(i));
            append(text, '/', key.parts().get(i));
        }
        return text.length() - withoutKeys > MAX_LENGTH ? text.substring(0, withoutKeys) : text.toString();
    }

    /** A record's last header of this name, as the header converter wrote it. Empty if there is none. */
    public static String textAmong(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
    }

    /** Null if a record has no such header. */
    public static @Nullable RowHeader among(Headers headers) {
        return parse(textAmong(headers, NAME));
    }

    /** Null for text that holds no such header. */
    public static @Nullable RowHeader parse(String text) {
        int start = text.indexOf(FORMAT);
        int quote = text.indexOf('"', start);
        if (start < 0) {
            return null;
        }
        try {
            return parse(
                    text.substring(start, quote < 0 ? text.length() : quote).split(";", -1));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | NullPointerException damaged) {
            return null;
        }
    }

    private static RowHeader parse(String[] sections) {
        String[] head = sections[0].split("/", -1);
        Table table = new Table(Objects.requireNonNull(unescape(head[2])), Objects.requireNonNull(unescape(head[3])));
        boolean delete = head[5].equals(DELETE);
        RowKey key = null;
        if (sections.length > 2) {
            List<@Nullable String> pairs = parts(sections[2]);
            key = new RowKey(table, new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < pairs.size(); i += 2) {
                key.fields().add(Objects.requireNonNull(pairs.get(i)));
                key.parts().add(pairs.get(i + 1));
            }
        }
        return new RowHeader(
                HexFormat.fromHexDigits(head[1]),
                table,
                HexFormat.fromHexDigits(head[4]),
                delete ? 0 : HexFormat.fromHexDigitsToLong(head[5]),
                delete,
                sections.length > 1 ? new Identity(parts(sections[1])) : null,
                key);
    }

    private static List<@Nullable String> parts(String section) {
        List<@Nullable String> parts = new ArrayList<>(4);
        for (String part : section.split("/", -1)) {
            parts.add(unescape(part));
        }
        return parts;
    }

    private static void append(StringBuilder text, char separator, @Nullable String part) {
        text.append(separator);
        if (part == null) {
            text.append(NULL);
            return;
        }
        int plainFrom = 0;
        for (int i = 0; i < part.length(); i++) {
            char c = part.charAt(i);
            if (needsEscape(c)) {
                text.append(part, plainFrom, i)
                        .append('%')
                        .append(HexFormat.of().toHexDigits(c));
                plainFrom = i + 1;
            }
        }
        text.append(plainFrom == 0 ? part : part.substring(plainFrom));
    }

    /** Half a surrogate pair would not survive UTF-8. */
    private static boolean needsEscape(char c) {
        return switch (c) {
            case '%', '/', ';', '~', '"', '\\' -> true;
            default -> c < ' ' || Character.isSurrogate(c);
        };
    }

    private static @Nullable String unescape(String part) {
        if (part.indexOf('%') < 0) {
            return part.equals(NULL) ? null : part;
        }
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < part.length(); i += part.charAt(i) == '%' ? 5 : 1) {
            text.append(part.charAt(i) == '%' ? (char) HexFormat.fromHexDigits(part, i + 1, i + 5) : part.charAt(i));
        }
        return text.toString();
    }
}
