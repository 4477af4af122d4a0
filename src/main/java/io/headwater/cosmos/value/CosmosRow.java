package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.model.value.Hash;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An item without its system properties, walked straight from its JSON. */
public record CosmosRow(String json, @Nullable String etag) implements Value {
    private static final Set<String> SYSTEM = Set.of("_rid", "_self", "_etag", "_attachments", "_ts", "_lsn");

    public CosmosRow(String json) {
        this(json, null);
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
        try (JsonParser parser = ItemJson.MAPPER.getFactory().createParser(json)) {
            parser.nextToken();
            object(parser, visitor, hidesSystem);
        } catch (IOException e) {
            throw ItemJson.malformed();
        }
    }

    private static void object(JsonParser parser, Visitor visitor, boolean hidesSystem) throws IOException {
        visitor.beginObject();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (!(hidesSystem && name.startsWith("_") && SYSTEM.contains(name)) && visitor.field(name)) {
                value(token, parser, visitor);
            } else {
                parser.skipChildren();
            }
        }
        visitor.endObject();
    }

    private static void value(JsonToken token, JsonParser parser, Visitor visitor) throws IOException {
        switch (token) {
            case VALUE_STRING -> visitor.text(parser.getText());
            case VALUE_NUMBER_INT -> {
                if (parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                    visitor.number(parser.getText());
                } else {
                    visitor.integer(parser.getLongValue());
                }
            }
            case VALUE_NUMBER_FLOAT -> visitor.fraction(parser.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> visitor.bool(token == JsonToken.VALUE_TRUE);
            case START_OBJECT -> object(parser, visitor, false);
            case START_ARRAY -> {
                visitor.beginList();
                for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                    value(next, parser, visitor);
                }
                visitor.endList();
            }
            default -> visitor.nullValue();
        }
    }
}
