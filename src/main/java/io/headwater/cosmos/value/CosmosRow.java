package io.headwater.cosmos.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.Hash;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An item without its system properties, walked straight from its JSON. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CosmosRow(byte[] json, @Nullable String etag) implements Value {
    private static final Set<String> SYSTEM = Set.of("_rid", "_self", "_etag", "_attachments", "_ts", "_lsn");

    /** Half a surrogate pair would not survive UTF-8 unless it were escaped. */
    public CosmosRow(JsonNode object) {
        this(ExactText.escaped(object.toString()).getBytes(UTF_8), null);
    }

    /** Each write gives an item a new etag, which its record shows anyway. So the item needn't be parsed again. */
    @Override
    public long digest() {
        return etag == null ? Value.super.digest() : Hash.add(0, etag);
    }

    @Override
    public void walk(Visitor visitor) {
        walk(visitor, true);
    }

    /** The item as the service gave it. */
    public Value withSystemProperties() {
        return visitor -> walk(visitor, false);
    }

    private void walk(Visitor visitor, boolean hidesSystem) {
        JsonCursor cursor = new JsonCursor(json);
        cursor.enterObject();
        visitor.beginObject();
        while (cursor.hasNext()) {
            String name = cursor.name();
            boolean hidden = hidesSystem && name.startsWith("_") && SYSTEM.contains(name);
            cursor.walkOrSkip(!hidden && visitor.field(name), visitor);
        }
        visitor.endObject();
    }
}
