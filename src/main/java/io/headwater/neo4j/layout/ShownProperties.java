package io.headwater.neo4j.layout;

import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.neo4j.value.Projection;
import io.headwater.neo4j.value.PropertyValues;
import io.headwater.record.filter.FieldFilter;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Value;
import org.neo4j.driver.types.Vector;

/**
 * Applies the field rules to single properties, since a change event shows them in more places than a row does. Values
 * come out as the driver's Java objects.
 *
 * @param nodeRules the rules of the tables that hold nodes, and those that name no table. They hold for the keys of a
 *     relationship's ends too, which would otherwise show what they hide
 * @param excludedOfNodes likewise, the properties that a pattern of nodes excludes
 */
record ShownProperties(FieldFilter rules, List<FieldFilter> nodeRules, Set<String> excludedOfNodes) {
    Map<String, Object> of(Neo4jRow row) {
        Map<String, Object> shown = new LinkedHashMap<>();
        Value properties = row.entity().properties();
        for (String name : properties.keys()) {
            Object value = row.projection().own().shows(name) ? own(name, properties.get(name)) : null;
            if (value != null) {
                shown.put(name, value);
            }
        }
        return shown;
    }

    List<Map<String, Object>> ownKeys(Projection.Names names, List<Map<String, Value>> keys) {
        return wholeKeys(keys, (name, value) -> names.exclude().contains(name) ? null : own(name, value));
    }

    /** @param end the name of the end in a row */
    List<Map<String, Object>> endKeys(String end, Projection.Names names, List<Map<String, Value>> keys) {
        return wholeKeys(keys, (name, value) -> {
            if (names.exclude().contains(name) || excludedOfNodes.contains(name)) {
                return null;
            }
            List<String> path = List.of(Neo4jRow.fieldOf(name));
            List<String> inRow = List.of(end, path.get(0));
            List<@Nullable Object> versions = new ArrayList<>();
            if (rules.touches(inRow)) {
                versions.add(filtered(rules, inRow, value));
            }
            nodeRules.stream()
                    .filter(filter -> filter.touches(path))
                    .forEach(filter -> versions.add(filtered(filter, path, value)));
            if (versions.isEmpty()) {
                return plain(value);
            }
            return versions.stream().distinct().count() == 1 ? versions.get(0) : null;
        });
    }

    /** A key that lost a property is left out, since the rest of it could match another entity. */
    private static List<Map<String, Object>> wholeKeys(
            List<Map<String, Value>> keys, BiFunction<String, Value, @Nullable Object> rule) {
        List<Map<String, Object>> whole = new ArrayList<>();
        for (Map<String, Value> key : keys) {
            Map<String, Object> shown = new LinkedHashMap<>();
            key.forEach((name, value) -> shown.compute(name, (same, absent) -> rule.apply(name, value)));
            if (shown.size() == key.size()) {
                whole.add(shown);
            }
        }
        return whole;
    }

    private @Nullable Object own(String name, Value value) {
        if (rules.isEmpty()) {
            return plain(value);
        }
        List<String> path = List.of(Neo4jRow.fieldOf(name));
        return rules.touches(path) ? filtered(rules, path, value) : plain(value);
    }

    private static @Nullable Object filtered(FieldFilter rules, List<String> path, Value value) {
        if (value.isNull()) {
            return null;
        }
        io.headwater.model.value.Value row = visitor -> PropertyValues.walk(value, visitor);
        for (int i = path.size() - 1; i >= 0; i--) {
            row = Tree.object(path.get(i), row);
        }
        Object node = Tree.of(rules.row(row));
        for (int i = 0; i < path.size(); i++) {
            node = node instanceof Tree.Fields fields && !fields.values().isEmpty()
                    ? fields.values().get(0)
                    : null;
        }
        return node == null ? null : altered(node);
    }

    /** A property is a scalar or a list of one type, so what rules have left of a point or a vector is JSON text. */
    private static Object altered(Object node) {
        if (node instanceof Tree.Items items) {
            List<Object> kept = items.values().stream()
                    .filter(Objects::nonNull)
                    .map(ShownProperties::altered)
                    .toList();
            return kept.stream().map(Object::getClass).distinct().count() > 1
                    ? kept.stream().map(Object::toString).toList()
                    : kept;
        }
        return node instanceof String || node instanceof Number || node instanceof Boolean
                ? node
                : JsonText.of(Tree.asValue(node));
    }

    /** Neo4j's connector has no vectors, so one is the list of its numbers. */
    private static @Nullable Object plain(Value value) {
        try {
            Object object = value.asObject();
            if (object instanceof Vector) {
                Tree.Fields vector = (Tree.Fields) Tree.of(visitor -> PropertyValues.walk(value, visitor));
                return ((Tree.Items) Objects.requireNonNull(
                                Objects.requireNonNull(vector).values().get(0)))
                        .values();
            }
            return object;
        } catch (DateTimeException e) {
            throw PropertyValues.unknownZone();
        }
    }
}
