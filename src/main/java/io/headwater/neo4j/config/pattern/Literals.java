package io.headwater.neo4j.config.pattern;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads Cypher's literals: strings, numbers, booleans, lists and maps. */
final class Literals {
    static final int MAX_DEPTH = 16;
    private static final String EXPECTED = "expected a value: a quoted string, a number, true, false, a list or a map";

    private Literals() {}

    static Object value(PatternScanner in, int depth) {
        int first = in.peek();
        if ((first == '[' || first == '{') && depth >= MAX_DEPTH) {
            throw in.error("values nest at most " + MAX_DEPTH + " deep");
        }
        return switch (first) {
            case '\'', '"' -> string(in);
            case '[' -> list(in, depth + 1);
            case '{' -> map(in, depth + 1);
            default -> word(in);
        };
    }

    static Map<String, Object> map(PatternScanner in, int depth) {
        Map<String, Object> map = new LinkedHashMap<>();
        in.expect('{', "'{', as in {app: 'shop'}");
        while (!in.take('}')) {
            int at = in.mark();
            String name = in.name("a name or '}'");
            in.expect(':', "':' and a value");
            if (map.put(name, value(in, depth)) != null) {
                throw in.errorAt(at, "this name is given twice");
            }
            separator(in, '}');
        }
        return Collections.unmodifiableMap(map);
    }

    /** Takes the comma after an item. The last item needs none. */
    static void separator(PatternScanner in, char closer) {
        if (in.peek() != closer) {
            in.expect(',', "',' or '" + closer + "'");
        }
    }

    private static List<Object> list(PatternScanner in, int depth) {
        List<Object> list = new ArrayList<>();
        in.next();
        while (!in.take(']')) {
            list.add(value(in, depth));
            separator(in, ']');
        }
        return List.copyOf(list);
    }

    private static String string(PatternScanner in) {
        int start = in.mark();
        int quote = in.next();
        StringBuilder text = new StringBuilder();
        for (int c = in.next(); c != quote; c = in.next()) {
            if (c == PatternScanner.END) {
                throw in.errorAt(start, "this string is never closed");
            }
            text.append(c == '\\' ? escape(in) : (char) c);
        }
        return text.toString();
    }

    private static char escape(PatternScanner in) {
        int start = in.position() - 1;
        int c = in.next();
        return switch (c) {
            case 't' -> '\t';
            case 'b' -> '\b';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 'f' -> '\f';
            case '\'', '"', '`', '\\' -> (char) c;
            case 'u' -> {
                int unit = 0;
                for (int i = 0; i < 4; i++) {
                    int digit = in.next();
                    if (!HexFormat.isHexDigit(digit)) {
                        throw in.errorAt(start, "expected four hexadecimal digits after \\u");
                    }
                    unit = unit * 16 + HexFormat.fromHexDigit(digit);
                }
                yield (char) unit;
            }
            default -> throw in.errorAt(start, "unknown escape; write \\\\ for a backslash");
        };
    }

    private static Object word(PatternScanner in) {
        int start = in.mark();
        String sign = in.take('-') ? "-" : in.take('+') ? "+" : "";
        in.mark();
        String word = in.run(c -> Character.isLetterOrDigit(c) || "._+-".indexOf(c) >= 0)
                .toLowerCase(Locale.ROOT);
        return switch (sign + word) {
            case "true" -> true;
            case "false" -> false;
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            case "null" -> throw in.errorAt(start, "no property is ever null; to leave one out, write -name");
            default -> number(in, start, sign, word);
        };
    }

    private static Object number(PatternScanner in, int start, String sign, String word) {
        String digits = word.startsWith("_") ? word : word.replace("_", "");
        try {
            if (digits.matches("0x[0-9a-f]++")) {
                return Long.parseLong(sign + digits.substring(2), 16);
            } else if (digits.matches("0o[0-7]++")) {
                return Long.parseLong(sign + digits.substring(2), 8);
            } else if (digits.matches("0[0-9]++")) {
                throw in.errorAt(start, "a leading zero is ambiguous; drop it, write 0o for octal, or quote the text");
            } else if (digits.matches("[0-9]++")) {
                return Long.parseLong(sign + digits);
            }
        } catch (NumberFormatException e) {
            throw in.errorAt(start, "this integer does not fit 64 bits");
        }
        if (!digits.matches("([0-9]++|[0-9]*+\\.[0-9]++)(e[+-]?[0-9]++)?")) {
            throw in.errorAt(start, EXPECTED);
        }
        double number = Double.parseDouble(sign + digits);
        if (Double.isInfinite(number)) {
            throw in.errorAt(start, "this number does not fit 64 bits");
        }
        return number;
    }
}
