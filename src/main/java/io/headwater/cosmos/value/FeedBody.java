package io.headwater.cosmos.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.value.FeedItem.ItemState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of a feed's page, cut into its items. They stay JSON, since a tree can take thirty times its size.
 *
 * @param rid the container that answered, if the body names it
 */
public record FeedBody(@Nullable String rid, List<FeedItem> items) {
    public static final FeedBody EMPTY = new FeedBody(null, List.of());

    public static FeedBody parse(byte[] body, FeedMode feed, ItemProjection projection) {
        String rid = null;
        List<FeedItem> items = new ArrayList<>();
        JsonCursor json = new JsonCursor(body);
        json.enterObject();
        while (json.hasNext()) {
            String name = json.name();
            if (name.equals("Documents") && json.enter('[')) {
                while (json.hasNext()) {
                    items.add(
                            feed == FeedMode.LATEST
                                    ? new FeedItem(
                                            state(body, json, projection), ItemState.EMPTY, MissingNode.getInstance())
                                    : version(body, json, projection));
                }
            } else if (name.equals("_rid")) {
                rid = ItemProjection.WHOLE.read(json).textValue();
            } else {
                json.skip();
            }
        }
        return new FeedBody(rid, items);
    }

    private static FeedItem version(byte[] body, JsonCursor json, ItemProjection projection) {
        ItemState current = ItemState.EMPTY;
        ItemState previous = ItemState.EMPTY;
        JsonNode metadata = NullNode.getInstance();
        json.enterObject();
        while (json.hasNext()) {
            switch (json.name()) {
                case "current" -> current = state(body, json, projection);
                case "previous" -> previous = state(body, json, projection);
                case "metadata" -> metadata = ItemProjection.WHOLE.read(json);
                default -> json.skip();
            }
        }
        return new FeedItem(current, previous, metadata);
    }

    /** A copy, so that an item does not keep its page in memory. */
    private static ItemState state(byte[] body, JsonCursor json, ItemProjection projection) {
        int start = json.position();
        JsonNode fields = projection.read(json);
        if (!fields.isObject()) {
            return ItemState.EMPTY;
        }
        byte[] item = Arrays.copyOfRange(body, start, json.position());
        return new ItemState(new CosmosRow(item, fields.path("_etag").textValue()), fields);
    }
}
