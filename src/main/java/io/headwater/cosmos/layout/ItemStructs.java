package io.headwater.cosmos.layout;

import io.headwater.model.value.Hash;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.spi.layout.SchemaPool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Turns JSON into Connect's data under a schema that is inferred from it alone, by the rules of Microsoft's connector. */
final class ItemStructs {
    private static final SchemaAndValue NULL = new SchemaAndValue(Schema.OPTIONAL_STRING_SCHEMA, null);

    private final SchemaPool pool = new SchemaPool(ItemStructs::name);

    /** @param node of a {@link Tree} */
    SchemaAndValue of(@Nullable Object node) {
        if (node == null) {
            return NULL;
        } else if (node instanceof Tree.Fields object) {
            Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
            for (int i = 0; i < object.names().size(); i++) {
                fields.put(object.names().get(i), of(object.values().get(i)));
            }
            return pool.struct(false, fields);
        } else if (node instanceof Tree.Items list) {
            return array(list.values());
        } else if (node instanceof Long) {
            return new SchemaAndValue(Schema.INT64_SCHEMA, node);
        } else if (node instanceof Double) {
            return new SchemaAndValue(Schema.FLOAT64_SCHEMA, node);
        } else if (node instanceof Tree.Literal beyondLong) {
            return new SchemaAndValue(Schema.FLOAT64_SCHEMA, Double.parseDouble(beyondLong.text()));
        } else if (node instanceof Boolean) {
            return new SchemaAndValue(Schema.BOOLEAN_SCHEMA, node);
        }
        return new SchemaAndValue(Schema.STRING_SCHEMA, text(node));
    }

    /** Text as it is, and any other value as JSON. */
    static String text(@Nullable Object node) {
        if (node instanceof Tree.BrokenText broken) {
            return broken.text();
        }
        return node instanceof String text ? text : JsonText.of(Tree.asValue(node));
    }

    /** A list that is empty, or whose items differ in their schemas, is one of text. */
    private SchemaAndValue array(List<@Nullable Object> nodes) {
        List<SchemaAndValue> items = nodes.stream().map(this::of).toList();
        boolean alike = !items.isEmpty()
                && items.stream()
                        .allMatch(item -> item.schema().equals(items.get(0).schema()));
        List<@Nullable Object> values = new ArrayList<>(nodes.size());
        for (int i = 0; i < nodes.size(); i++) {
            values.add(alike || nodes.get(i) == null ? items.get(i).value() : text(nodes.get(i)));
        }
        return pool.array(true, alike ? items.get(0).schema() : Schema.OPTIONAL_STRING_SCHEMA, values);
    }

    /** Microsoft's number changes with each start of the JVM. This one follows from the shape alone. */
    private static String name(Schema schema) {
        long hash = 0;
        if (schema.type() == Schema.Type.ARRAY) {
            hash = add(1, schema.valueSchema());
        } else {
            for (Field field : schema.fields()) {
                hash = add(Hash.add(hash, field.name()), field.schema());
            }
        }
        return "inferred_name_" + Long.toUnsignedString(hash);
    }

    private static long add(long hash, Schema part) {
        return Hash.add(Hash.add(hash, part.type().getName() + part.isOptional()), part.name());
    }
}
