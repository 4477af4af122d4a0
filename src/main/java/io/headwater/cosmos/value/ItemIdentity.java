package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.model.Identity;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.Json;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An item's identity, read back from the text that its records have.
 *
 * @param partitionKey the value of each level, with an object for one that is missing
 */
public record ItemIdentity(List<JsonNode> partitionKey, String id) {
    private static final Pattern ID_ESCAPE = Pattern.compile("\\\\u(\\p{XDigit}{4})");

    /** Undoes {@link PartitionKey#text} and {@link #escapeId}. */
    public static ItemIdentity of(Identity identity) {
        List<@Nullable String> parts = identity.parts();
        String key = parts.size() == 2 ? parts.get(0) : null;
        String id = parts.size() == 2 ? parts.get(1) : null;
        if (key == null || id == null) {
            throw new IllegalArgumentException("not the identity of an item");
        }
        try {
            return new ItemIdentity(
                    key.startsWith("[")
                            ? Json.MAPPER.readTree(key).valueStream().toList()
                            : List.of(TextNode.valueOf(key)),
                    unescapeId(id));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("not a partition key", e);
        }
    }

    public boolean hasValidUnicodeKey() {
        return partitionKey.stream().noneMatch(level -> level.isTextual() && !ExactText.isValid(level.textValue()));
    }

    /** The service's limits forbid a backslash in an id. Should one get in, it still can't pass for an escape. */
    public static String escapeId(String id) {
        return ExactText.escaped(id.replace("\\u", "\\u005Cu"));
    }

    private static String unescapeId(String escaped) {
        return ID_ESCAPE
                .matcher(escaped)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }
}
