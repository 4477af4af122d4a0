package io.headwater.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Random documents of the shapes that cost the most memory. Each is far below a record's limit as JSON. */
public record Shapes(Random random) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final List<String> STEMS =
            List.of("f", "attribute_", "поле ", "long_name_".repeat(9), "я".repeat(62));

    public enum Kind {
        LARGE,
        WIDE,
        SPARSE_ROWS,
        SPARSE_LISTS,
        NESTED_LISTS,
        DEEP,
        LONG_LISTS,
        MIXED
    }

    /** The documents of one table, whose measures are drawn once. */
    public Supplier<ObjectNode> table(Kind kind) {
        String stem = STEMS.get(random.nextInt(STEMS.size()));
        int names = 20 + random.nextInt(900);
        int keys = 1 + random.nextInt(4);
        int items = 10 + random.nextInt(150);
        Supplier<JsonNode> sparse = () -> object(keys, i -> stem + random.nextInt(names), this::scalar);
        return switch (kind) {
            case LARGE -> () -> NODES.objectNode().put("text", "x".repeat(random.nextInt(400_000)));
            case WIDE -> () -> object(names, i -> stem + i, this::scalar);
            case SPARSE_ROWS -> () -> (ObjectNode) sparse.get();
            case SPARSE_LISTS -> () -> under("items", list(random.nextInt(items), sparse));
            case NESTED_LISTS ->
                () -> under("groups", list(random.nextInt(12), () -> under("items", list(random.nextInt(15), sparse))));
            case DEEP -> () -> deep(random.nextInt(45), stem, sparse);
            case LONG_LISTS -> {
                Supplier<JsonNode> item = List.<Supplier<JsonNode>>of(
                                () -> NODES.numberNode(1000),
                                () -> NODES.textNode("a"),
                                () -> under("a", NODES.numberNode(1000)),
                                () -> list(1, () -> NODES.booleanNode(true)),
                                NODES::objectNode)
                        .get(random.nextInt(5));
                yield () -> under("values", list(random.nextInt(20_000), item));
            }
            case MIXED -> {
                List<Supplier<ObjectNode>> tables = List.of(
                        table(Kind.WIDE),
                        table(Kind.SPARSE_ROWS),
                        table(Kind.SPARSE_LISTS),
                        table(Kind.DEEP),
                        () -> under("items", list(2, () -> object(names / 3, i -> stem + i, this::scalar))));
                yield () -> tables.get(random.nextInt(tables.size())).get();
            }
        };
    }

    /** A list of objects with one key each, drawn from 300 names. */
    public ObjectNode oneKeyItems(int items) {
        return under("items", list(items, () -> under("name" + random.nextInt(300), NODES.numberNode(1))));
    }

    /** 800 names of 65 Cyrillic letters, each of which Avro needs spelt in six characters. */
    public static ObjectNode cyrillicNames() {
        return object(
                800, i -> "я".repeat(63) + (char) ('а' + i / 32) + (char) ('а' + i % 32), () -> NODES.numberNode(1));
    }

    private ObjectNode deep(int depth, String stem, Supplier<JsonNode> leaf) {
        JsonNode inner = depth == 0 ? leaf.get() : deep(depth - 1, stem, leaf);
        return under(stem + random.nextInt(2), random.nextInt(4) == 0 ? list(1, () -> inner) : inner);
    }

    private JsonNode scalar() {
        return random.nextInt(20) == 0 ? NODES.textNode("say \"no\"") : NODES.numberNode(random.nextInt(1000));
    }

    private static ObjectNode under(String name, JsonNode value) {
        return NODES.objectNode().set(name, value);
    }

    private static ObjectNode object(int keys, IntFunction<String> name, Supplier<JsonNode> value) {
        ObjectNode object = NODES.objectNode();
        for (int i = 0; i < keys; i++) {
            object.set(name.apply(i), value.get());
        }
        return object;
    }

    private static ArrayNode list(int items, Supplier<JsonNode> item) {
        ArrayNode list = NODES.arrayNode();
        for (int i = 0; i < items; i++) {
            list.add(item.get());
        }
        return list;
    }
}
