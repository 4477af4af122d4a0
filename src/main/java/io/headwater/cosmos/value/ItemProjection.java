package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The few fields of an item that are needed before its row is: its identity, system properties and delete marks. */
public final class ItemProjection {
    public static final ItemProjection SYSTEM = with(List.of());

    private final Map<String, ItemProjection> fields = new HashMap<>();

    private ItemProjection() {}

    /** These paths, beside the id and the system properties. */
    public static ItemProjection with(List<List<String>> paths) {
        ItemProjection root = new ItemProjection();
        List.of("id", "_lsn", "_ts", "_etag").forEach(name -> root.fields.put(name, new ItemProjection()));
        for (List<String> path : paths) {
            ItemProjection parent = root;
            for (String name : path) {
                parent = parent.fields.computeIfAbsent(name, any -> new ItemProjection());
            }
        }
        return root;
    }

    /**
     * Reads the object that the parser is at. Of a repeated name the last value counts: the feed appends its
     * {@code _lsn} to an item that may have one of its own.
     */
    ObjectNode read(JsonParser parser) throws IOException {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            ItemProjection wanted = fields.get(name);
            JsonToken token = parser.nextToken();
            if (wanted == null) {
                parser.skipChildren();
                continue;
            }
            switch (token) {
                case START_OBJECT -> object.set(name, wanted.read(parser));
                case START_ARRAY -> {
                    object.putArray(name);
                    parser.skipChildren();
                }
                case VALUE_STRING -> object.put(name, parser.getText());
                case VALUE_NUMBER_INT -> {
                    switch (parser.getNumberType()) {
                        case BIG_INTEGER -> object.put(name, parser.getBigIntegerValue());
                        default -> object.put(name, parser.getLongValue());
                    }
                }
                case VALUE_NUMBER_FLOAT -> object.put(name, parser.getDoubleValue());
                case VALUE_TRUE, VALUE_FALSE -> object.put(name, parser.getBooleanValue());
                default -> object.putNull(name);
            }
        }
        return object;
    }
}
