package io.headwater.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A comma-separated list of name patterns: {@code *} is any text, {@code ?} any one character, and a backslash makes
 * the next character literal. What follows {@code (?i)} matches in any letter case. Spaces around a pattern and empty
 * patterns are ignored.
 */
public final class Globs {
    public static final ParsingValidator VALID = new ParsingValidator("globs, separated by commas", Globs::parse);
    public static final String ANY_CASE = "(?i)";

    private static final int MAX_LENGTH = 100_000;
    private static final Pattern ITEM = Pattern.compile("(?:\\\\.|[^,\\\\])++", Pattern.DOTALL);

    private final List<String> globs;
    private final List<Pattern> patterns;

    private Globs(List<String> globs) {
        this.globs = globs;
        this.patterns = globs.stream().map(Globs::regex).map(Pattern::compile).toList();
    }

    public static Globs parse(@Nullable String text) {
        if (text != null && text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("The limit is " + MAX_LENGTH + " characters. Use wildcards.");
        }
        return new Globs(ITEM.matcher(text == null ? "" : text)
                .results()
                .map(item -> item.group().strip())
                .filter(glob -> !glob.isEmpty())
                .distinct()
                .toList());
    }

    /** An anchored expression that Java and PCRE read alike. Its atomic groups prevent exponential backtracking. */
    public static String regex(String glob) {
        List<StringBuilder> runs = new ArrayList<>(List.of(new StringBuilder()));
        boolean escaped = false;
        int flag = glob.indexOf(ANY_CASE);
        int exact = flag < 0 ? glob.length() : glob.codePointCount(0, flag);
        for (int c : glob.replace(ANY_CASE, "").codePoints().toArray()) {
            boolean anyCase = exact-- <= 0 && Character.toLowerCase(c) != Character.toUpperCase(c);
            StringBuilder run = runs.get(runs.size() - 1);
            if (!escaped && c == '*') {
                runs.add(new StringBuilder());
            } else if (!escaped && c == '?') {
                run.append('.');
            } else if (anyCase) {
                run.append('[').appendCodePoint(c).appendCodePoint(Character.toLowerCase(c));
                run.appendCodePoint(Character.toUpperCase(c)).append(']');
            } else if (escaped || c != '\\') {
                run.append(c < 128 && !Character.isLetterOrDigit(c) ? "\\" : "").appendCodePoint(c);
            }
            escaped = !escaped && c == '\\';
        }
        StringBuilder regex = new StringBuilder("(?s)^").append(runs.get(0));
        for (int i = 1; i < runs.size(); i++) {
            regex.append(i < runs.size() - 1 ? "(?>.*?" + runs.get(i) + ")" : ".*" + runs.get(i));
        }
        return regex.append("\\z").toString();
    }

    /** A glob that matches this name alone. */
    public static String escape(String name) {
        return name.replaceAll("[*?,\\\\]", "\\\\$0");
    }

    public List<String> items() {
        return globs;
    }

    public boolean isEmpty() {
        return globs.isEmpty();
    }

    public boolean matches(String name) {
        return patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
    }

    @Override
    public String toString() {
        return String.join(",", globs);
    }
}
