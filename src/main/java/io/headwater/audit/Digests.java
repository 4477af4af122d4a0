package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.Objects;

/** Reduces a row to 64 bits of its SHA-256, whatever the order of its fields and the spelling of its numbers. */
record Digests(boolean typed, boolean flat) {
    private static final String REST = "_rest";

    /** The row in a record's value, or a missing or null node. */
    JsonNode rowIn(JsonNode value) {
        return flat ? value : value.path("after");
    }

    long of(JsonNode row) {
        StringBuilder text = new StringBuilder();
        spell(row, text);
        return of(text.toString().getBytes(UTF_8));
    }

    static long of(byte[] bytes) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(bytes))
                    .getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void spell(JsonNode node, StringBuilder text) {
        if (node.isObject()) {
            text.append('{');
            node.propertyStream().sorted(Map.Entry.comparingByKey()).forEach(field -> {
                JsonNode value = typed && field.getKey().equals(REST) ? opened(field.getValue()) : field.getValue();
                if (!typed || !isHollow(opened(value))) {
                    spell(TextNode.valueOf(field.getKey()), text);
                    spell(value, text);
                }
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

    /**
     * A value that decides no type lies in {@code _rest} until its key has a field, and in that field afterwards. A
     * record may be of either time, so such values count for nothing.
     */
    private static boolean isHollow(JsonNode node) {
        return node.isNull() || (node.isContainerNode() && node.valueStream().allMatch(Digests::isHollow));
    }

    /** The object or list that a typed field holds as JSON text, or else the node itself. */
    private static JsonNode opened(JsonNode node) {
        String text = node.isTextual() ? node.textValue() : "";
        return text.startsWith("{") || text.startsWith("[")
                ? Objects.requireNonNullElse(Codec.parse(text.getBytes(UTF_8)), node)
                : node;
    }
}
