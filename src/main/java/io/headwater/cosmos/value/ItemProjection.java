package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.model.value.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The few fields of an item that are needed before its row is: its identity, system properties and delete marks. */
public final class ItemProjection {
    public static final ItemProjection SYSTEM = with(List.of());

    static final ItemProjection WHOLE = new ItemProjection(true);

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final boolean whole;
    private final Map<String, ItemProjection> fields = new HashMap<>();

    private ItemProjection(boolean whole) {
        this.whole = whole;
    }

    /** These paths, beside the id and the system properties. */
    public static ItemProjection with(List<List<String>> paths) {
        ItemProjection root = new ItemProjection(false);
        List.of("id", "_lsn", "_ts", "_etag").forEach(name -> root.fields.put(name, new ItemProjection(false)));
        for (List<String> path : paths) {
            ItemProjection parent = root;
            for (String name : path) {
                parent = parent.fields.computeIfAbsent(name, any -> new ItemProjection(false));
            }
        }
        return root;
    }

    /**
     * Reads the next value. Of a repeated name the last value counts: the feed appends its {@code _lsn} to an item that may
     * have one of its own.
     */
    JsonNode read(JsonCursor json) {
        return read(json, new Tree.Builder());
    }

    private JsonNode read(JsonCursor json, Tree.Builder scalars) {
        if (json.enter('{')) {
            ObjectNode object = NODES.objectNode();
            while (json.hasNext()) {
                String name = json.name();
                ItemProjection wanted = whole ? this : fields.get(name);
                if (wanted == null) {
                    json.skip();
                } else {
                    object.set(name, wanted.read(json, scalars));
                }
            }
            return object;
        }
        if (json.enter('[')) {
            ArrayNode list = NODES.arrayNode();
            while (json.hasNext()) {
                if (whole) {
                    list.add(read(json, scalars));
                } else {
                    json.skip();
                }
            }
            return list;
        }
        json.walk(scalars);
        return node(scalars.result());
    }

    private static JsonNode node(@Nullable Object scalar) {
        if (scalar instanceof String text) {
            return NODES.textNode(text);
        } else if (scalar instanceof Long number) {
            return NODES.numberNode(number);
        } else if (scalar instanceof Double number) {
            return NODES.numberNode(number);
        } else if (scalar instanceof Boolean bool) {
            return NODES.booleanNode(bool);
        } else if (scalar instanceof Tree.BrokenText broken) {
            return NODES.textNode(broken.text());
        }
        return scalar instanceof Tree.Literal number
                ? NODES.numberNode(NumberInput.parseBigInteger(number.text(), true))
                : NODES.nullNode();
    }
}
