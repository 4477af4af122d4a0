package io.headwater.neo4j.standin.server;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What one transaction did to one entity. Both states are kept whole, and DIFF is made from them when it is served.
 *
 * @param type null for a node, as are {@code start} and {@code end}
 * @param keys a map of lists by label for a node, a list for a relationship
 */
record Change(String elementId, String type, End start, End end, Object keys, State before, State after)
        implements Serializable {

    /** A relationship has null for its labels. */
    record State(List<String> labels, Map<String, Object> properties) implements Serializable {
        /** What is here but not in the other. */
        State without(State other) {
            Map<String, Object> differing = new HashMap<>(properties);
            differing.entrySet().removeIf(p -> Objects.deepEquals(p.getValue(), other.properties.get(p.getKey())));
            List<String> own = labels == null ? null : new ArrayList<>(labels);
            if (own != null) {
                own.removeAll(other.labels);
            }
            return new State(own, differing);
        }

        boolean isEmpty() {
            return properties.isEmpty() && (labels == null || labels.isEmpty());
        }

        Map<String, Object> shown() {
            return labels == null
                    ? Map.of("properties", properties)
                    : Map.of("labels", labels, "properties", properties);
        }
    }

    record End(String elementId, List<String> labels, Map<String, List<Map<String, Object>>> keys)
            implements Serializable {
        Map<String, Object> shown() {
            return Map.of("elementId", elementId, "labels", labels, "keys", keys);
        }
    }

    boolean isNode() {
        return type == null;
    }

    String operation() {
        return before == null ? "c" : after == null ? "d" : "u";
    }

    /** The order in a transaction: creates, updates and deletes, with nodes first but for deletes. */
    int rank() {
        return List.of("cn", "cr", "un", "ur", "dr", "dn").indexOf(operation() + (isNode() ? "n" : "r"));
    }

    /** Whether a transaction wrote to the entity but left it as it was. */
    boolean isVoid() {
        return operation().equals("u")
                && before.without(after).isEmpty()
                && after.without(before).isEmpty();
    }

    boolean changes(String property) {
        return !Objects.deepEquals(
                before == null ? null : before.properties.get(property),
                after == null ? null : after.properties.get(property));
    }

    Map<String, Object> event(boolean diff) {
        boolean partial = diff && operation().equals("u");
        Map<String, Object> state = new HashMap<>();
        state.put("before", before == null ? null : (partial ? before.without(after) : before).shown());
        state.put("after", after == null ? null : (partial ? after.without(before) : after).shown());

        Map<String, Object> event = new HashMap<>();
        event.put("elementId", Controls.shown(elementId));
        event.put("eventType", isNode() ? "n" : "r");
        event.put("operation", operation());
        event.put("keys", keys);
        event.put("state", state);
        if (isNode()) {
            event.put("labels", (before == null ? after : before).labels);
        } else {
            event.putAll(Map.of("type", type, "start", start.shown(), "end", end.shown()));
        }
        return event;
    }
}
