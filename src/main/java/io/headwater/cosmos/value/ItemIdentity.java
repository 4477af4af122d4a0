package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.model.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An item's identity, read back from the text that its records have.
 *
 * @param partitionKey the value of each level, with an object for one that is missing
 */
public record ItemIdentity(List<JsonNode> partitionKey, String id) {
    /** Undoes {@link PartitionKey#text} and {@link Surrogates#escapeId}. */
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
                            ? ItemJson.MAPPER.readTree(key).valueStream().toList()
                            : List.of(TextNode.valueOf(key)),
                    Surrogates.unescapeId(id));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("not a partition key", e);
        }
    }

    public boolean hasValidUnicodeKey() {
        return partitionKey.stream().noneMatch(level -> level.isTextual() && Surrogates.areIn(level.textValue()));
    }
}
