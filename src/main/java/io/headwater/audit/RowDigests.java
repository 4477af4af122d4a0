package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.model.value.Hash;
import java.nio.ByteBuffer;
import java.util.Map;

/** Reduces a row to 64 bits of its SHA-256, whatever the order of its fields and the spelling of its numbers. */
record RowDigests(boolean typed) {

    long of(JsonNode row) {
        StringBuilder text = new StringBuilder();
        if (typed) {
            text.append(TypedRows.spell(row));
        } else {
            spell(row, text);
        }
        return ByteBuffer.wrap(Hash.digest("SHA-256", text.toString().getBytes(UTF_8)))
                .getLong();
    }

    private void spell(JsonNode node, StringBuilder text) {
        if (node.isObject()) {
            text.append('{');
            node.propertyStream().sorted(Map.Entry.comparingByKey()).forEach(field -> {
                spell(TextNode.valueOf(field.getKey()), text);
                spell(field.getValue(), text);
            });
            text.append('}');
        } else if (node.isArray()) {
            text.append('[');
            node.forEach(item -> spell(item, text));
            text.append(']');
        } else if (node.isTextual()) {
            text.append('"').append(node.textValue().length()).append(':').append(node.textValue());
        } else {
            text.append(node.isNumber() ? node.decimalValue().stripTrailingZeros() : node)
                    .append(',');
        }
    }
}
