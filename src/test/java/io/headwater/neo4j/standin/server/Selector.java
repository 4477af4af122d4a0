package io.headwater.neo4j.standin.server;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.exceptions.Status;
import org.neo4j.kernel.impl.util.ValueUtils;

/** Tests a change and its transaction's metadata. Selectors are ORed, and the fields of one are ANDed. */
interface Selector extends BiPredicate<Change, Map<String, Object>> {
    static Selector anyOf(List<Map<String, Object>> selectors) throws ProcedureException {
        try {
            List<List<Selector>> parsed =
                    selectors.stream().map(Selector::fields).toList();
            return (change, metadata) -> parsed.isEmpty()
                    || parsed.stream().anyMatch(fields -> fields.stream().allMatch(f -> f.test(change, metadata)));
        } catch (ClassCastException | IllegalArgumentException e) {
            throw new ProcedureFailure(Status.Procedure.ProcedureCallFailed, "Invalid selector: %s", e.getMessage());
        }
    }

    private static List<Selector> fields(Map<String, Object> selector) {
        Object kind = selector.getOrDefault("select", "");
        require(Set.of("e", "n", "r").contains(kind), "select");
        return selector.entrySet().stream()
                .map(field -> field((String) kind, field.getKey(), field.getValue()))
                .toList();
    }

    private static Selector field(String kind, String name, Object value) {
        require(value != null, name);
        return switch (name) {
            case "select" -> (change, metadata) -> kind.equals("e") || change.isNode() == kind.equals("n");
            case "operation" -> {
                require(Set.of("c", "u", "d").contains(value), name);
                yield (change, metadata) -> change.operation().equals(value);
            }
            case "changesTo" -> {
                List<String> properties = strings(value);
                yield (change, metadata) -> properties.stream().allMatch(change::changes);
            }
            case "executingUser", "authenticatedUser" -> (change, metadata) -> value.equals(metadata.get(name));
            case "txMetadata" -> {
                Map<?, ?> wanted = (Map<?, ?>) value;
                yield (change, metadata) -> wanted.entrySet().stream()
                        .allMatch(e -> same(e.getValue(), ((Map<?, ?>) metadata.get(name)).get(e.getKey())));
            }
            default -> entityField(kind + "." + name, value);
        };
    }

    private static Selector entityField(String name, Object value) {
        return switch (name) {
            case "n.elementId", "r.elementId" -> (change, metadata) -> value.equals(change.elementId());
            case "n.key", "r.key" -> (change, metadata) -> hasKey(change.keys(), (Map<?, ?>) value);
            case "n.labels" -> {
                List<String> labels = strings(value);
                yield (change, metadata) -> change.isNode()
                        && Stream.of(change.before(), change.after())
                                .anyMatch(
                                        state -> state != null && state.labels().containsAll(labels));
            }
            case "r.type" -> (change, metadata) -> value.equals(change.type());
            case "r.start", "r.end" -> {
                Predicate<Change.End> fits = end((Map<?, ?>) value);
                yield (change, metadata) ->
                        !change.isNode() && fits.test(name.equals("r.start") ? change.start() : change.end());
            }
            default -> throw new IllegalArgumentException("unknown field " + name);
        };
    }

    private static Predicate<Change.End> end(Map<?, ?> selector) {
        require(Set.of("select", "elementId", "labels", "key").containsAll(selector.keySet()), "start or end");
        Object elementId = selector.get("elementId");
        List<String> labels = selector.containsKey("labels") ? strings(selector.get("labels")) : List.of();
        Map<?, ?> key = (Map<?, ?>) selector.get("key");
        return end -> (elementId == null || elementId.equals(end.elementId()))
                && end.labels().containsAll(labels)
                && (key == null || hasKey(end.keys(), key));
    }

    /** A key filter must equal one whole key map. */
    private static boolean hasKey(Object keys, Map<?, ?> key) {
        Collection<?> lists = keys instanceof Map<?, ?> byLabel ? byLabel.values() : List.of(keys);
        return lists.stream().flatMap(list -> ((List<?>) list).stream()).anyMatch(found -> same(found, key));
    }

    private static boolean same(Object one, Object other) {
        return ValueUtils.of(one).equals(ValueUtils.of(other));
    }

    private static List<String> strings(Object list) {
        return ((List<?>) list).stream().map(String.class::cast).toList();
    }

    private static void require(boolean valid, String field) {
        if (!valid) {
            throw new IllegalArgumentException("wrong value for " + field);
        }
    }
}
