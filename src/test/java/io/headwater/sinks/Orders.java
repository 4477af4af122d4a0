package io.headwater.sinks;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Documents that drift from one version of an application to the next, and their comparison wherever they arrive. */
final class Orders {
    private static final Set<String> FIELDS = fields();

    private Orders() {}

    static String name(int number) {
        return "order" + number;
    }

    static List<Map<String, Object>> range(int from, int to, int version, boolean nests) {
        return IntStream.range(from, to)
                .mapToObj(number -> of(number, version, nests))
                .toList();
    }

    /** Each version, from 0 to 2, brings new fields, and new types for old ones. */
    static Map<String, Object> of(int number, int version, boolean nests) {
        Map<String, Object> order = new LinkedHashMap<>();
        order.put("name", name(number));
        order.put("version", (long) version);
        order.put("total", version > 0 && number % 5 == 0 ? "n/a" : (Object) (number + 0.25));
        order.put("price", version == 0 ? (Object) (long) number : (Object) (number + 0.5));
        if (number % 2 == 0) {
            order.put("note", "a \"quote\", a \\ and 水 🌊");
        }
        if (version >= 1) {
            order.put("paid", number % 3 == 0);
            order.put("tags", List.of("web", "tag" + number));
        }
        if (version >= 2) {
            order.put("Note", "in other letters");
        }
        if (nests) {
            order.put(
                    "address",
                    version == 0 ? Map.of("city", "Brno") : Map.of("city", "Oslo", "geo", Map.of("lat", 59.5)));
        }
        if (nests && version >= 2) {
            order.put("lines", List.of(Map.of("sku", "a", "count", 2L), Map.of("sku", "b", "gift", true)));
            order.put("tags", Arrays.asList("web", null));
            order.put("route", List.of(List.of(1.5, 2.5), List.of(3.5)));
        }
        return order;
    }

    /** A line for each row, in order, that is the same for a document and for the typed row that holds it. */
    static List<String> comparable(Collection<JsonNode> rows) {
        return rows.stream()
                .map(row -> {
                    Map<String, Object> fields = fields(row);
                    fields.keySet().retainAll(FIELDS);
                    return fields.get("name") + " " + fields;
                })
                .sorted()
                .toList();
    }

    /** Undoes siblings and {@code _rest}. A null is an absent field. */
    private static Map<String, Object> fields(JsonNode object) {
        Map<String, Object> fields = new TreeMap<>();
        object.forEachEntry((name, value) -> {
            if (value.isNull()) {
                return;
            }
            if (name.equals("_rest")) {
                fields.putAll(fields(Json.parse(value.asText())));
            } else {
                fields.merge(name.replaceFirst("(?<=.)__.*", ""), value(value), (one, other) -> one + " and " + other);
            }
        });
        return fields;
    }

    private static Object value(JsonNode node) {
        if (node.isTextual() && node.asText().matches("(?s)[\\[{].*")) {
            return value(Json.parse(node.asText()));
        } else if (node.isObject()) {
            return fields(node);
        } else if (node.isArray()) {
            List<Object> items = new ArrayList<>();
            node.forEach(item -> items.add(value(item)));
            return items;
        }
        return node.isNumber() ? node.decimalValue().stripTrailingZeros().toPlainString() : node.toString();
    }

    private static Set<String> fields() {
        return of(0, 2, true).keySet();
    }
}
