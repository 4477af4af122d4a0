package io.headwater.neo4j.config.pattern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.headwater.neo4j.config.pattern.Pattern.Braces;
import io.headwater.neo4j.config.pattern.Pattern.Hop;
import io.headwater.neo4j.config.pattern.Pattern.Node;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PatternParserTest {
    private static final Node ANY = node();
    private static final Node PERSON = node("Person");
    private static final Node COMPANY = node("Company");

    static Stream<Arguments> patterns() {
        return Stream.of(
                arguments("()", ANY),
                arguments(" ( :Person\n:Employee ) , ", node("Person", "Employee")),
                arguments("(:`Big ``Co```:人)", node("Big `Co`", "人")),
                arguments("(:Person{*,-name})", person(Set.of(), Set.of("name"))),
                arguments("(:Person{+id, name,})", person(Set.of("id", "name"), Set.of())),
                arguments("(:Person{id, *, -`the name`})", person(Set.of(), Set.of("the name"))),
                arguments("(:Person)-[:WORKS_FOR]->(:Company)", worksFor(true)),
                arguments("(:Company)<-[:WORKS_FOR]-(:Person)", worksFor(true)),
                arguments("(:Person)-[:WORKS_FOR]-(:Company)", worksFor(false)),
                arguments("(:Person)<-[:WORKS_FOR]->(:Company)", worksFor(false)),
                arguments("()-->()", new Hop(ANY, null, Braces.NONE, ANY, true)),
                arguments("()-[{*}]-()", new Hop(ANY, null, Braces.NONE, ANY, false)));
    }

    @ParameterizedTest
    @MethodSource
    void patterns(String text, Pattern expected) {
        assertThat(PatternParser.parse(text)).containsExactly(expected);
    }

    static Stream<Arguments> literals() {
        return Stream.of(
                arguments("'it\\'s \\\\ \\u00e9\\n'", "it's \\ é\n"),
                arguments("\"a, {b})\"", "a, {b})"),
                arguments("-9223372036854775808", Long.MIN_VALUE),
                arguments("- 0x1F", -31L),
                arguments("0o17", 15L),
                arguments("1_000", 1000L),
                arguments(".5E-1", 0.05),
                arguments("TRUE", true),
                arguments("-Inf", Double.NEGATIVE_INFINITY),
                arguments("NaN", Double.NaN),
                arguments("[1, {a: []}]", List.of(1L, Map.of("a", List.of()))));
    }

    @ParameterizedTest
    @MethodSource
    void literals(String text, Object expected) {
        assertThat(PatternParser.parse("({k: " + text + "})").get(0).braces().filter())
                .isEqualTo(Map.of("k", expected));
    }

    static Stream<Arguments> errors() {
        return Stream.of(
                arguments("", 1, "expected '('"),
                arguments("Person", 1, "as in (:Person)"),
                arguments("(Person)", 2, "no variables"),
                arguments("(:Person", 9, "at the end"),
                arguments("(:Big Co)", 7, "backticks"),
                arguments("(:`😀`|B)", 6, "pattern of its own"),
                arguments("(:A) (:B)", 6, "expected ','"),
                arguments("()-->()-->()", 8, "one hop"),
                arguments("()-[r:T]->()", 5, "no variables"),
                arguments("(:A{*})-->()", 5, "key properties"),
                arguments("()-->({id: 1})", 6, "label"),
                arguments("(:`A)", 3, "never closed"),
                arguments("({a: 'b})", 6, "never closed"),
                arguments("({a: 'b\\q'})", 8, "unknown escape"),
                arguments("({a: b})", 6, "quoted string"),
                arguments("({a: null})", 6, "null"),
                arguments("({a: 007})", 6, "leading zero"),
                arguments("({a: 1, a: 2})", 9, "one value"),
                arguments("({a: 9223372036854775808})", 6, "64 bits"),
                arguments("({a: " + "[".repeat(10_000), 6 + Literals.MAX_DEPTH, "nest"),
                arguments("(),".repeat(30_000), PatternScanner.MAX_LENGTH + 1, "limit"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource
    void errors(String text, int column, String advice) {
        assertThatExceptionOfType(IllegalArgumentException.class)
                .isThrownBy(() -> PatternParser.parse(text))
                .withMessageStartingWith("Column " + column + ",")
                .withMessageContaining(advice);
    }

    @Test
    void anUndirectedHopIsBothDirections() {
        assertThat(worksFor(false).directions())
                .containsExactly(worksFor(true), new Hop(COMPANY, "WORKS_FOR", Braces.NONE, PERSON, true));
    }

    private static Node node(String... labels) {
        return new Node(Set.of(labels), Braces.NONE);
    }

    private static Node person(Set<String> include, Set<String> exclude) {
        return new Node(Set.of("Person"), new Braces(Map.of(), include, exclude));
    }

    private static Hop worksFor(boolean directed) {
        return new Hop(PERSON, "WORKS_FOR", Braces.NONE, COMPANY, directed);
    }
}
