package io.headwater.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Random;

/** Random documents whose few, awkward keys keep changing their types. */
public record Clashing(Random random, List<JsonNode> scalars) {
    public static final List<String> KEYS = List.of(
            "a",
            "b",
            "c",
            "A",
            "a__string",
            "a__int64",
            "a__json",
            "_rest",
            "_empty",
            "",
            "a b",
            "a_u0020b",
            "a.b",
            "$ref_",
            "Value",
            "11",
            "2017-11-01",
            "2fa",
            "水",
            "🌊",
            "__v");

    public ObjectNode document() {
        return object(3);
    }

    private ObjectNode object(int depth) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (int i = random.nextInt(5); i > 0; i--) {
            object.set(KEYS.get(random.nextInt(random.nextBoolean() ? 3 : KEYS.size())), value(depth, -1));
        }
        return object;
    }

    /** A list's items are mostly of one kind, or nearly every list would be JSON text. */
    private JsonNode value(int depth, int wanted) {
        int kind = wanted < 0 || random.nextInt(8) == 0 ? kind() : wanted;
        if (kind >= 0 && kind < scalars.size()) {
            return scalars.get(kind);
        }
        if (kind % 2 == 0) {
            return depth == 0 ? JsonNodeFactory.instance.objectNode() : object(depth - 1);
        }
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        int itemKind = kind();
        for (int i = depth == 0 ? 0 : random.nextInt(4); i > 0; i--) {
            list.add(value(depth - 1, itemKind));
        }
        return list;
    }

    private int kind() {
        return random.nextInt(scalars.size() * 2);
    }
}
