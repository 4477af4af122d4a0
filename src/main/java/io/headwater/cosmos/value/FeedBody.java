package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.value.FeedItem.ItemState;
import io.headwater.model.value.ExactText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of a feed's page, cut into its items. They stay text, since a tree can take thirty times its JSON's size.
 *
 * @param rid the container that answered, if the body names it
 */
public record FeedBody(@Nullable String rid, List<FeedItem> items) {
    public static final FeedBody EMPTY = new FeedBody(null, List.of());

    public static FeedBody parse(String body, FeedMode feed, ItemProjection projection) {
        String rid = null;
        List<FeedItem> items = new ArrayList<>();
        try (JsonParser parser = ItemJson.MAPPER.createParser(body)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName();
                JsonToken token = parser.nextToken();
                if (name.equals("Documents") && token == JsonToken.START_ARRAY) {
                    while (parser.nextToken() == JsonToken.START_OBJECT) {
                        items.add(
                                feed == FeedMode.LATEST
                                        ? new FeedItem(
                                                state(body, parser, projection),
                                                ItemState.EMPTY,
                                                MissingNode.getInstance())
                                        : version(body, parser, projection));
                    }
                } else if (name.equals("_rid")) {
                    rid = parser.getValueAsString();
                } else {
                    parser.skipChildren();
                }
            }
        } catch (IOException e) {
            // In a name, Jackson refuses half a surrogate pair as an escape, but takes it as a character.
            String unescaped = ExactText.unescapedInJson(body);
            if (unescaped.equals(body)) {
                throw ItemJson.malformed();
            }
            return parse(unescaped, feed, projection);
        }
        return new FeedBody(rid, items);
    }

    private static FeedItem version(String body, JsonParser parser, ItemProjection projection) throws IOException {
        ItemState current = ItemState.EMPTY;
        ItemState previous = ItemState.EMPTY;
        JsonNode metadata = NullNode.getInstance();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            switch (parser.nextToken() == JsonToken.START_OBJECT ? name : "") {
                case "current" -> current = state(body, parser, projection);
                case "previous" -> previous = state(body, parser, projection);
                case "metadata" -> metadata = ItemJson.MAPPER.readTree(parser);
                default -> parser.skipChildren();
            }
        }
        return new FeedItem(current, previous, metadata);
    }

    private static ItemState state(String body, JsonParser parser, ItemProjection projection) throws IOException {
        int start = (int) parser.currentLocation().getCharOffset() - 1;
        JsonNode fields = projection.read(parser);
        int end = (int) parser.currentLocation().getCharOffset();
        return new ItemState(
                new CosmosRow(body.substring(start, end), fields.path("_etag").textValue()), fields);
    }
}
