package io.headwater.neo4j.config.pattern;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.config.pattern.Pattern.Braces;
import io.headwater.neo4j.config.pattern.Pattern.Hop;
import io.headwater.neo4j.config.pattern.Pattern.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PatternPropertiesTest {
    private static final String SYNTAX = "(){}[]<>-+*:,|`'\"\\ .0179xoeu_aN\n\0é😀";

    @Property(seed = "4", tries = 500)
    void whatIsPrintedParsesToTheSame(@ForAll("patterns") List<Pattern> patterns) {
        assertThat(PatternParser.parse(printAll(patterns))).isEqualTo(patterns);
    }

    @Property(seed = "4", tries = 300)
    void damagedTextIsAPatternOrAnErrorWithinIt(@ForAll("patterns") List<Pattern> patterns, @ForAll long seed) {
        Random random = new Random(seed);
        String whole = printAll(patterns);
        for (int round = 0; round < 50; round++) {
            StringBuilder text = new StringBuilder(whole);
            for (int edits = 1 + random.nextInt(3); edits > 0 && !text.isEmpty(); edits--) {
                int at = random.nextInt(text.length());
                switch (random.nextInt(4)) {
                    case 0 -> text.deleteCharAt(at);
                    case 1 -> text.insert(at, SYNTAX.charAt(random.nextInt(SYNTAX.length())));
                    case 2 -> text.setCharAt(at, SYNTAX.charAt(random.nextInt(SYNTAX.length())));
                    default -> text.setLength(at);
                }
            }
            List<Pattern> parsed;
            try {
                parsed = PatternParser.parse(text.toString());
            } catch (IllegalArgumentException e) {
                assertThat(Integer.parseInt(e.getMessage().replaceFirst("(?s)^Column (\\d+),.*", "$1")))
                        .isBetween(1, text.length() + 1);
                continue;
            }
            assertThat(PatternParser.parse(printAll(parsed))).isEqualTo(parsed);
        }
    }

    @Provide
    Arbitrary<List<Pattern>> patterns() {
        Arbitrary<Node> end = nodes(1);
        Arbitrary<Pattern> hops = Combinators.combine(
                        end, names().injectNull(0.2), braces(), end, Arbitraries.of(true, false))
                .as(Hop::new);
        return Arbitraries.<Pattern>oneOf(nodes(0), hops).list().ofMinSize(1).ofMaxSize(3);
    }

    private static Arbitrary<Node> nodes(int minLabels) {
        return Combinators.combine(names().set().ofMinSize(minLabels).ofMaxSize(3), braces())
                .as(Node::new);
    }

    private static Arbitrary<Braces> braces() {
        var some = names().set().ofMaxSize(2);
        return Combinators.combine(Arbitraries.maps(names(), values(2)).ofMaxSize(2), some, some)
                .as(Braces::new);
    }

    private static Arbitrary<String> names() {
        return Arbitraries.oneOf(Arbitraries.strings().alpha().ofMaxLength(6), text())
                .filter(name -> !name.isEmpty() && name.indexOf(0) < 0);
    }

    private static Arbitrary<String> text() {
        return Arbitraries.oneOf(
                Arbitraries.strings().withChars(SYNTAX).ofMaxLength(6),
                Arbitraries.strings().ofMaxLength(6));
    }

    private static Arbitrary<Object> values(int depth) {
        Arbitrary<Object> scalars = Arbitraries.oneOf(
                text(),
                Arbitraries.longs(),
                Arbitraries.longs().map(Double::longBitsToDouble),
                Arbitraries.of(true, false, Double.NaN, Double.NEGATIVE_INFINITY));
        if (depth == 0) {
            return scalars;
        }
        Arbitrary<Object> inner = values(depth - 1);
        return Arbitraries.oneOf(
                scalars,
                inner.list().ofMaxSize(2),
                Arbitraries.maps(names(), inner).ofMaxSize(2));
    }

    private static String printAll(List<Pattern> patterns) {
        return patterns.stream().map(PatternPropertiesTest::print).collect(joining(", "));
    }

    private static String print(Pattern pattern) {
        if (pattern instanceof Hop hop) {
            String type = hop.type() == null ? "" : ":" + name(hop.type());
            return print(hop.start()) + "-[" + type + printBraces(hop.braces()) + (hop.directed() ? "]->" : "]-")
                    + print(hop.end());
        }
        Node node = (Node) pattern;
        return node.labels().stream()
                .map(label -> ":" + name(label))
                .collect(joining("", "(", printBraces(node.braces()) + ")"));
    }

    private static String printBraces(Braces braces) {
        List<String> items = new ArrayList<>();
        braces.filter().forEach((name, value) -> items.add(name(name) + ": " + literal(value)));
        braces.include().forEach(name -> items.add("+" + name(name)));
        braces.exclude().forEach(name -> items.add("-" + name(name)));
        return items.isEmpty() ? "" : "{" + String.join(", ", items) + "}";
    }

    private static String name(String name) {
        return name.matches("[A-Za-z]+") ? name : "`" + name.replace("`", "``") + "`";
    }

    private static String literal(Object value) {
        if (value instanceof String text) {
            return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\u000a") + "'";
        } else if (value instanceof List<?> list) {
            return list.stream().map(PatternPropertiesTest::literal).collect(joining(", ", "[", "]"));
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> name((String) entry.getKey()) + ": " + literal(entry.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        return value.toString();
    }
}
