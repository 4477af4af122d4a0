package io.headwater.neo4j.value;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.neo4j.driver.Value;

/**
 * The properties of each key, by label and by relationship type. The feed reports an entity's keys; these give the same
 * for one that was read from the graph.
 */
public record KeyConstraints(Map<String, List<List<String>>> ofLabels, Map<String, List<List<String>>> ofTypes) {
    /** Those that a relationship's ends must be read with. */
    public List<String> nodeProperties() {
        return ofLabels.values().stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** By label; a label without a key is left out. */
    public Map<String, List<Map<String, Value>>> ofNode(List<String> labels, Function<String, Value> property) {
        Map<String, List<Map<String, Value>>> keys = new LinkedHashMap<>();
        labels.forEach(label -> keys.put(label, values(ofLabels.getOrDefault(label, List.of()), property)));
        keys.values().removeIf(List::isEmpty);
        return keys;
    }

    public List<Map<String, Value>> ofRelationship(String type, Function<String, Value> property) {
        return values(ofTypes.getOrDefault(type, List.of()), property);
    }

    private static List<Map<String, Value>> values(List<List<String>> keys, Function<String, Value> property) {
        List<Map<String, Value>> found = new ArrayList<>();
        for (List<String> names : keys) {
            Map<String, Value> key = new LinkedHashMap<>();
            names.forEach(name -> key.put(name, property.apply(name)));
            if (key.values().stream().noneMatch(Value::isNull)) {
                found.add(key);
            }
        }
        return found;
    }
}
