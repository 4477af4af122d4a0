package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.record.schema.AvroNames;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives a typed row the same text however far its schema had grown. A value may lie in its key's own field, in a
 * sibling or in {@code _rest}, typed or as JSON text, and a later schema may put the same value elsewhere.
 */
final class TypedRows {
    private static final Pattern SIBLING_SUFFIX = Pattern.compile("(?<=.)__(?!u[0-9a-f]{4})[a-z]\\w*$");
    /** Null, and objects and lists of nothing else, which a typed record cannot tell from an absent field. */
    private static final Pattern HOLLOW = Pattern.compile("[\\[\\]{},]*");

    private TypedRows() {}

    static String spell(JsonNode row) {
        return spell(row, false);
    }

    /** @param inText whether it comes from JSON text, where names are not escaped and types have JSON's spellings */
    private static String spell(JsonNode node, boolean inText) {
        JsonNode opened = opened(node);
        if (opened != null) {
            return spell(opened, true);
        }
        if (node.isArray()) {
            return node.valueStream().map(item -> spell(item, inText)).collect(Collectors.joining(",", "[", "]"));
        }
        JsonNode value = inText && node.isObject() && node.size() == 1 ? asTyped(node) : node;
        if (value.isObject()) {
            List<String> fields = new ArrayList<>();
            addFields(value, inText, fields);
            return fields.stream().sorted().collect(Collectors.joining(",", "{", "}"));
        }
        if (value.isTextual()) {
            return quoted(value.textValue());
        }
        return value.isNumber()
                ? value.decimalValue().stripTrailingZeros().toString()
                : value.isNull() ? "" : value.toString();
    }

    private static void addFields(JsonNode object, boolean inText, List<String> fields) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            JsonNode rest = !inText && field.getKey().equals("_rest") ? opened(field.getValue()) : null;
            if (rest != null) {
                addFields(rest, true, fields);
                continue;
            }
            String value = spell(field.getValue(), inText);
            if (!HOLLOW.matcher(value).matches()) {
                String name = inText ? AvroNames.field(field.getKey()) : field.getKey();
                fields.add(quoted(SIBLING_SUFFIX.matcher(name).replaceFirst("")) + value);
            }
        }
    }

    /** The object or list that a text holds as JSON, if it does. */
    private static @Nullable JsonNode opened(JsonNode node) {
        String text = node.isTextual() ? node.textValue() : "";
        return text.startsWith("{") || text.startsWith("[") ? ConverterJson.parse(text.getBytes(UTF_8)) : null;
    }

    /** What a typed field holds for a value in Extended JSON, or else the object itself. */
    private static JsonNode asTyped(JsonNode object) {
        String tag = object.fieldNames().next();
        JsonNode value = object.get(tag);
        try {
            return switch (tag) {
                case "$oid", "$numberDecimal", "$numberDouble" -> value.isTextual() ? value : object;
                case "$date" ->
                    LongNode.valueOf(
                            value.isTextual()
                                    ? Instant.parse(value.textValue()).toEpochMilli()
                                    : Long.parseLong(value.path("$numberLong").asText()));
                case "$binary" -> value.has("base64") ? binary(value) : object;
                default -> object;
            };
        } catch (DateTimeParseException | IllegalArgumentException | ArithmeticException onlyLooksLikeOne) {
            return object;
        }
    }

    private static JsonNode binary(JsonNode binary) {
        String hex = HexFormat.of()
                .formatHex(Base64.getDecoder().decode(binary.path("base64").asText()));
        return binary.path("subType").asText().equals("04") && hex.length() == 32
                ? TextNode.valueOf(hex.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-"))
                : TextNode.valueOf(binary.path("base64").asText());
    }

    private static String quoted(String text) {
        return "\"" + text.length() + ":" + text;
    }
}
