package io.headwater.neo4j.config;

import io.headwater.config.Globs;
import io.headwater.model.ShapingRule;
import io.headwater.neo4j.config.pattern.Pattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A table's patterns and filters as shaping rules. They come from the parsed patterns, so spelling does not count. */
public final class SelectionShaping {
    private SelectionShaping() {}

    public static List<ShapingRule> of(Selection selection) {
        String setting = Neo4jConfig.PREFIX + selection.name();
        String table = Globs.escape(selection.name()).replaceAll("\\s", "?");
        List<ShapingRule> rules = new ArrayList<>();
        for (Pattern pattern : selection.patterns()) {
            // A table has the rows of any of its patterns, so rows leave only when a pattern's conditions do.
            String matched = "match " + text(pattern, braces -> literal(braces.filter()));
            String shown = matched + text(pattern, braces -> names(braces.include()) + names(braces.exclude()));
            rules.add(ShapingRule.ofAlternative(setting, table, matched, conditions(pattern)));
            rules.add(ShapingRule.ofFields(setting, table, shown));
        }
        ChangeFilter filter = selection.filter();
        rules.addAll(ShapingRule.ofWithheld(setting, table, filter.operations()));
        if (!filter.changed().isEmpty()) {
            rules.add(ShapingRule.ofChanges(setting, table, "changed " + names(filter.changed()), false));
        }
        if (!filter.users().isEmpty()) {
            rules.add(ShapingRule.ofChanges(setting, table, "users " + names(filter.users()), true));
        }
        if (!filter.authenticatedUsers().isEmpty()) {
            rules.add(
                    ShapingRule.ofChanges(setting, table, "authenticated " + names(filter.authenticatedUsers()), true));
        }
        new TreeMap<>(filter.metadata())
                .forEach((name, value) -> rules.add(
                        ShapingRule.ofChanges(setting, table, "metadata " + literal(List.of(name, value)), true)));
        return rules;
    }

    /** Each thing that a pattern asks of an entity. */
    private static List<String> conditions(Pattern pattern) {
        List<String> conditions = new ArrayList<>();
        if (pattern instanceof Pattern.Hop hop) {
            conditions.add("relationship");
            conditions(hop.start()).forEach(condition -> conditions.add("start " + condition));
            conditions(hop.end()).forEach(condition -> conditions.add("end " + condition));
            if (hop.type() != null) {
                conditions.add("type " + hop.type());
            }
        } else {
            conditions.add("node");
            ((Pattern.Node) pattern).labels().forEach(label -> conditions.add("label " + label));
        }
        pattern.braces().filter().forEach((name, value) -> conditions.add(literal(Map.of(name, value))));
        return conditions.stream().sorted().toList();
    }

    private static String text(Pattern pattern, Function<Pattern.Braces, String> braces) {
        if (pattern instanceof Pattern.Hop hop) {
            return text(hop.start(), braces) + "[" + (hop.type() == null ? "" : literal(hop.type()))
                    + braces.apply(hop.braces()) + "]" + text(hop.end(), braces);
        }
        return "(" + names(pattern.labels()) + braces.apply(pattern.braces()) + ")";
    }

    private static String names(Collection<String> names) {
        return literal(List.copyOf(new TreeSet<>(names)));
    }

    /** Text has its length in front, so that no two literals read alike. As in Cypher, 1 is 1.0. */
    private static String literal(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> literal(entry.getKey()) + literal(entry.getValue()))
                    .sorted()
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(SelectionShaping::literal).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Double number) {
            return number == number.longValue() ? Long.toString(number.longValue()) : Double.toHexString(number);
        }
        return value instanceof String text ? text.length() + "'" + text : String.valueOf(value);
    }
}
