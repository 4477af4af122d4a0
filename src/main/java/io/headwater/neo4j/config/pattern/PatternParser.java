package io.headwater.neo4j.config.pattern;

import io.headwater.neo4j.config.pattern.Pattern.Braces;
import io.headwater.neo4j.config.pattern.Pattern.Hop;
import io.headwater.neo4j.config.pattern.Pattern.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads patterns, in time linear in their length.
 *
 * <pre>{@code
 * patterns = pattern ("," pattern)*
 * pattern  = node ("<"? "-" ("[" (":" name)? braces? "]")? "-" ">"? node)?
 * node     = "(" (":" name)* braces? ")"
 * braces   = "{" (item ("," item)*)? "}"
 * item     = "*" | "+"? name | "-" name | name ":" literal
 * }</pre>
 *
 * Any list may end with a comma.
 */
public final class PatternParser {
    private final PatternScanner in;

    /** Where the node that was read last has a {@code *}, which a hop's end may not; or -1. */
    private int star = -1;

    private PatternParser(String text) {
        in = new PatternScanner(text);
    }

    /** One pattern or more. Throws {@link IllegalArgumentException}. */
    public static List<Pattern> parse(String text) {
        return new PatternParser(text).patterns();
    }

    /** A map literal, such as <code>{app: 'shop'}</code>. Throws {@link IllegalArgumentException}. */
    public static Map<String, Object> parseMap(String text) {
        PatternScanner in = new PatternScanner(text);
        Map<String, Object> map = Literals.map(in, 1);
        if (in.peek() != PatternScanner.END) {
            throw in.error("expected nothing after the map");
        }
        return map;
    }

    private List<Pattern> patterns() {
        List<Pattern> patterns = new ArrayList<>();
        do {
            patterns.add(pattern());
        } while (in.take(',') && in.peek() != PatternScanner.END);
        if (in.peek() != PatternScanner.END) {
            throw in.error(atArrow() ? "a pattern has one hop at most" : "expected ',' before another pattern");
        }
        return List.copyOf(patterns);
    }

    private Pattern pattern() {
        int leftAt = in.mark();
        Node left = node();
        if (!atArrow()) {
            return left;
        }
        checkEnd(left, leftAt);
        boolean toLeft = in.take('<');
        in.expect('-', "'-', as in <-[:TYPE]-");
        String type = null;
        Braces braces = Braces.NONE;
        if (in.take('[')) {
            refuseVariable("[:TYPE]");
            type = in.take(':') ? in.name("a relationship type") : null;
            refuseAlternatives();
            braces = braces();
            in.expect(']', "']'");
        }
        in.expect('-', "'-', as in -[:TYPE]->");
        boolean toRight = in.take('>');
        int rightAt = in.mark();
        Node right = node();
        checkEnd(right, rightAt);
        return toLeft && !toRight
                ? new Hop(right, type, braces, left, true)
                : new Hop(left, type, braces, right, toLeft != toRight);
    }

    private boolean atArrow() {
        return in.peek() == '-' || in.peek() == '<';
    }

    private Node node() {
        star = -1;
        in.expect('(', "'(', as in (:Person)");
        refuseVariable("(:Label)");
        Set<String> labels = new LinkedHashSet<>();
        while (in.take(':')) {
            labels.add(in.name("a label"));
        }
        refuseAlternatives();
        if (in.peek() != '{' && in.peek() != ')') {
            throw in.error("expected ':', '{' or ')'; a name with spaces or signs goes between backticks");
        }
        Braces braces = braces();
        in.expect(')', "')'");
        return new Node(labels, braces);
    }

    /** A relationship's change tells only the labels and the keys of its ends, and keys belong to a label. */
    private void checkEnd(Node end, int at) {
        if (star >= 0) {
            throw in.errorAt(star, "the end of a hop can carry only its key properties; name them, as in {+id}");
        }
        boolean needsKeys = !end.braces().filter().isEmpty()
                || end.braces().include().stream().anyMatch(name -> !name.equals("_labels"));
        if (needsKeys && end.labels().isEmpty()) {
            throw in.errorAt(at, "give this end the label that its key belongs to");
        }
    }

    private Braces braces() {
        if (!in.take('{')) {
            return Braces.NONE;
        }
        Map<String, Object> filter = new LinkedHashMap<>();
        Set<String> include = new LinkedHashSet<>();
        Set<String> exclude = new LinkedHashSet<>();
        boolean all = false;
        while (!in.take('}')) {
            int at = in.mark();
            if (in.take('*')) {
                all = true;
                star = at;
            } else if (in.take('-')) {
                exclude.add(in.name("a property's name"));
            } else if (in.take('+')) {
                include.add(in.name("a property's name"));
            } else {
                String name = in.name("a property's name, '*' or '}'");
                if (!in.take(':')) {
                    include.add(name);
                } else if (filter.put(name, Literals.value(in, 0)) != null) {
                    throw in.errorAt(at, "a property can be given one value; write a pattern for each");
                }
            }
            Literals.separator(in, '}');
        }
        return new Braces(filter, all ? Set.of() : include, exclude);
    }

    private void refuseVariable(String example) {
        if (in.atName()) {
            throw in.error("patterns have no variables; start with a colon, as in " + example);
        }
    }

    private void refuseAlternatives() {
        if (in.peek() == '|') {
            throw in.error("write each alternative as a pattern of its own, with commas between them");
        }
    }
}
