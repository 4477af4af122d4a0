package io.headwater.neo4j.value;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Value;

/**
 * A node or a relationship at one moment, with its properties as the driver holds them.
 *
 * @param relationship null for a node
 * @param partial whether a property that is not listed may exist all the same, as in a DIFF update
 */
public record Entity(
        String id, List<String> labels, @Nullable Relationship relationship, Value properties, boolean partial) {
    public record Relationship(String type, Endpoint start, Endpoint end) {
        public boolean touches(Predicate<String> node) {
            return node.test(start.id) || node.test(end.id);
        }
    }

    /** A relationship's node, with those of its properties that are known: from the feed, only its keys. */
    public record Endpoint(String id, List<String> labels, Map<String, Value> known) {
        /** This end in another state of its node, if that is its node. What a partial state doesn't tell is kept. */
        private Endpoint as(Entity node) {
            if (!id.equals(node.id)) {
                return this;
            }
            Map<String, Value> other = new HashMap<>(known);
            other.replaceAll((name, value) ->
                    node.partial && !node.properties.containsKey(name) ? value : node.properties.get(name));
            return new Endpoint(id, node.labels, other);
        }
    }

    /** This relationship with another state of one of its nodes. */
    public Entity withEnd(Entity node) {
        Relationship own = Objects.requireNonNull(relationship);
        return new Entity(
                id, labels, new Relationship(own.type, own.start.as(node), own.end.as(node)), properties, partial);
    }

    /** Whether a property has another value in another state of this entity. */
    public boolean differsIn(String property, Entity other) {
        return !properties.get(property).equals(other.properties.get(property));
    }

    /** Roughly the memory that its labels, properties and ends take. */
    public int bytes() {
        int bytes = PropertyValues.weigh(properties) + weigh(labels);
        return relationship == null
                ? bytes
                : bytes + PropertyValues.weigh(relationship.type) + weigh(relationship.start) + weigh(relationship.end);
    }

    private static int weigh(Endpoint end) {
        int bytes = PropertyValues.weigh(end.id) + weigh(end.labels);
        for (Map.Entry<String, Value> property : end.known.entrySet()) {
            bytes += PropertyValues.weigh(property.getKey()) + PropertyValues.weigh(property.getValue());
        }
        return bytes;
    }

    private static int weigh(List<String> labels) {
        int bytes = 0;
        for (String label : labels) {
            bytes += PropertyValues.weigh(label);
        }
        return bytes;
    }

    /** Labels have no order, and the feed and a read may list them differently. */
    public static List<String> sorted(Value labels) {
        if (labels.isNull()) {
            return List.of();
        }
        return labels.size() == 1
                ? List.of(labels.get(0).asString())
                : labels.asList(Value::asString).stream().sorted().toList();
    }
}
