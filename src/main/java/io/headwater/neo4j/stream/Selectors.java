package io.headwater.neo4j.stream;

import io.headwater.model.Operation;
import io.headwater.neo4j.config.ChangeFilter;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What {@code db.cdc.query} is asked for: every change that a table may need. Tables filter them again, since the server
 * doesn't say which selector matched.
 *
 * <p>Property filters stay here. The server compares whole keys only, and may show either side of a key that changes,
 * so it would hide rows that enter or leave a table. So do the labels of a relationship's ends: one that was deleted
 * after its end lost a label may still be in the topic.
 */
public final class Selectors {
    private Selectors() {}

    public static List<Map<String, Object>> of(List<Selection> selections) {
        return selections.stream().flatMap(Selectors::ofTable).distinct().toList();
    }

    private static Stream<Map<String, Object>> ofTable(Selection selection) {
        ChangeFilter filter = selection.filter();
        Stream<Map<String, Object>> selectors = selection.patterns().stream().map(Selectors::entities);
        selectors = Stream.concat(
                times(selectors, operations(selection)),
                times(selection.ends().stream().map(Selectors::nodes), List.of(Map.of("operation", "u"))));
        selectors = times(selectors, anyOf("executingUser", filter.users()));
        selectors = times(selectors, anyOf("authenticatedUser", filter.authenticatedUsers()));
        return filter.metadata().isEmpty()
                ? selectors
                : times(selectors, List.of(Map.of("txMetadata", filter.metadata())));
    }

    private static Map<String, Object> entities(Pattern pattern) {
        if (pattern instanceof Pattern.Node node) {
            return nodes(node);
        }
        Pattern.Hop hop = (Pattern.Hop) pattern;
        Map<String, Object> selector = new HashMap<>(Map.of("select", "r"));
        if (hop.type() != null) {
            selector.put("type", hop.type());
        }
        return selector;
    }

    private static Map<String, Object> nodes(Pattern.Node node) {
        return node.labels().isEmpty()
                ? Map.of("select", "n")
                : Map.of("select", "n", "labels", List.copyOf(node.labels()));
    }

    /** Where an update can move an entity into or out of the table, creates and deletes need all updates too. */
    private static List<Map<String, Object>> operations(Selection selection) {
        Set<Operation> wanted = selection.filter().operations();
        boolean creates = wanted.contains(Operation.CREATE);
        boolean deletes = wanted.contains(Operation.DELETE);
        boolean updates = wanted.contains(Operation.UPDATE);
        List<String> changed = selection.filter().changed();
        boolean moves = (creates || deletes) && selection.patterns().stream().anyMatch(Selectors::updatesMove);
        boolean allUpdates = moves || (updates && changed.isEmpty());
        if (creates && deletes && allUpdates) {
            return List.of(Map.of());
        }
        List<Map<String, Object>> parts = new ArrayList<>();
        if (creates) {
            parts.add(Map.of("operation", "c"));
        }
        if (deletes) {
            parts.add(Map.of("operation", "d"));
        }
        if (allUpdates) {
            parts.add(Map.of("operation", "u"));
        } else if (updates) {
            changed.forEach(name -> parts.add(Map.of("operation", "u", "changesTo", List.of(name))));
        }
        return parts;
    }

    private static boolean updatesMove(Pattern pattern) {
        return !pattern.braces().filter().isEmpty()
                || (pattern instanceof Pattern.Node node && !node.labels().isEmpty());
    }

    private static List<Map<String, Object>> anyOf(String field, List<String> values) {
        return values.isEmpty()
                ? List.of(Map.of())
                : values.stream()
                        .map(value -> Map.<String, Object>of(field, value))
                        .toList();
    }

    /** Selectors are ORed and their fields ANDed, so each alternative needs a selector of its own. */
    private static Stream<Map<String, Object>> times(
            Stream<Map<String, Object>> selectors, List<Map<String, Object>> alternatives) {
        return selectors.flatMap(selector -> alternatives.stream().map(fields -> {
            Map<String, Object> both = new HashMap<>(selector);
            both.putAll(fields);
            return both;
        }));
    }
}
