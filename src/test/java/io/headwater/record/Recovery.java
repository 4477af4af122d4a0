package io.headwater.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.record.layout.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.function.BiFunction;

/**
 * Rebuilds a row from a typed record's bytes and embedded schema, by the rules that the manual gives.
 *
 * @param special spells a value of a database's own type, given that type's name, as a {@code json} record does
 */
public record Recovery(BiFunction<String, JsonNode, JsonNode> special) {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    public static JsonNode parse(byte[] json) {
        try {
            return MAPPER.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode parse(String json) {
        try {
            return MAPPER.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode tagged(String tag, JsonNode value) {
        return NODES.objectNode().set(tag, value);
    }

    /** The row in {@code before} or {@code after}, made {@link #comparable}. */
    public JsonNode row(Message message, String part) {
        return row(parse(Recorder.bytes(message, true)), part);
    }

    public JsonNode row(JsonNode record, String part) {
        JsonNode schema = record.at("/schema/fields/" + (part.equals("before") ? 0 : 1));
        return comparable(value(schema, record.get("payload").get(part)));
    }

    /** Without the two things that a typed record does not tell: null from absent, and 2 from 2.0. */
    public static JsonNode comparable(JsonNode json) {
        return rewrite(withoutNulls(json), true);
    }

    static JsonNode withoutNulls(JsonNode json) {
        return rewrite(json, false);
    }

    private static JsonNode rewrite(JsonNode json, boolean numbers) {
        if (json.isObject()) {
            ObjectNode object = NODES.objectNode();
            json.properties().stream()
                    .filter(field -> !field.getValue().isNull())
                    .forEach(field -> object.set(field.getKey(), rewrite(field.getValue(), numbers)));
            return object;
        }
        if (json.isArray()) {
            ArrayNode array = NODES.arrayNode();
            json.forEach(item -> array.add(rewrite(item, numbers)));
            return array;
        }
        if (!numbers || !json.isNumber() || json.asText().equals("-0.0")) {
            return json;
        }
        BigDecimal exact = json.isDouble() ? new BigDecimal(json.doubleValue()) : json.decimalValue();
        return tagged("number", NODES.textNode(exact.stripTrailingZeros().toString()));
    }

    private JsonNode value(JsonNode schema, JsonNode value) {
        String type = schema.path("parameters").path("headwater.type").asText();
        if (value.isNull()) {
            return value;
        } else if (type.equals("json")) {
            return parse(value.textValue());
        } else if (type.equals("number")) {
            return value.textValue().matches("NaN|-?Infinity") ? tagged("$numberDouble", value) : parse(value.asText());
        } else if (!type.isEmpty()) {
            return special.apply(type, value);
        } else if (value.isArray()) {
            ArrayNode array = NODES.arrayNode();
            value.forEach(item -> array.add(value(schema.get("items"), item)));
            return array;
        }
        return value.isObject() ? object(schema, value) : value;
    }

    private JsonNode object(JsonNode schema, JsonNode struct) {
        ObjectNode object = NODES.objectNode();
        for (JsonNode field : schema.get("fields")) {
            String name = field.get("field").asText();
            JsonNode value = value(field, struct.get(name));
            if (value.isNull()) {
                continue;
            }
            if (name.equals("_rest")) {
                object.setAll((ObjectNode) value);
            } else {
                object.set(field.path("parameters").path("headwater.key").asText(name), value);
            }
        }
        return object;
    }
}
