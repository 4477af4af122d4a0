package io.headwater.neo4j.config.pattern;

import java.util.function.IntPredicate;

/** Scans the text of a pattern. White space between tokens is ignored. */
final class PatternScanner {
    static final int MAX_LENGTH = 65_536;
    static final int END = -1;
    private static final int EXCERPT = 24;

    private final String text;
    private int position;

    PatternScanner(String text) {
        this.text = text;
        if (text.length() > MAX_LENGTH) {
            throw errorAt(MAX_LENGTH, "the limit is " + MAX_LENGTH + " characters; use several selections");
        }
    }

    /** Where the next token starts. */
    int mark() {
        run(c -> Character.isWhitespace(c) || Character.isSpaceChar(c));
        return position;
    }

    /** The first character of the next token, or {@link #END}. */
    int peek() {
        return mark() < text.length() ? text.codePointAt(position) : END;
    }

    boolean take(char token) {
        boolean found = peek() == token;
        if (found) {
            position++;
        }
        return found;
    }

    void expect(char token, String expected) {
        if (!take(token)) {
            throw error("expected " + expected);
        }
    }

    /** The very next character, white space too, or {@link #END}. */
    int next() {
        return position < text.length() ? text.charAt(position++) : END;
    }

    int position() {
        return position;
    }

    /** Takes characters for as long as they fit. */
    String run(IntPredicate fits) {
        int start = position;
        while (position < text.length() && fits.test(text.codePointAt(position))) {
            position = text.offsetByCodePoints(position, 1);
        }
        return text.substring(start, position);
    }

    boolean atName() {
        int c = peek();
        return c == '`' || c == '_' || (c != END && Character.isUnicodeIdentifierStart(c));
    }

    /** A plain name, or any text between backticks, where two backticks stand for one. */
    String name(String expected) {
        if (!atName()) {
            throw error("expected " + expected);
        }
        int start = position;
        if (!take('`')) {
            return run(c -> c == '$' || (Character.isUnicodeIdentifierPart(c) && !Character.isIdentifierIgnorable(c)));
        }
        StringBuilder name = new StringBuilder();
        while (true) {
            name.append(run(c -> c != '`'));
            if (next() == END) {
                throw errorAt(start, "this backtick is never closed");
            }
            if (!text.startsWith("`", position)) {
                break;
            }
            name.append((char) next());
        }
        if (name.isEmpty() || name.indexOf("\0") >= 0) {
            throw errorAt(start, "a name can't be empty or hold a null character");
        }
        return name.toString();
    }

    IllegalArgumentException error(String problem) {
        return errorAt(mark(), problem);
    }

    IllegalArgumentException errorAt(int index, String problem) {
        int column = text.codePointCount(0, index) + 1;
        String rest = text.substring(index, Math.min(text.length(), index + EXCERPT));
        String where = rest.isEmpty() ? "at the end" : "at \"" + rest.replaceAll("\\p{Cntrl}", " ") + "\"";
        return new IllegalArgumentException("Column " + column + ", " + where + ": " + problem + ".");
    }
}
