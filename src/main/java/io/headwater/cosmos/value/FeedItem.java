package io.headwater.cosmos.value;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;

/**
 * One element of a feed's page.
 *
 * @param current empty for a delete
 * @param previous empty unless the all-versions feed gives old states
 * @param metadata what the all-versions feed says of the change; missing on the latest-version feed
 */
public record FeedItem(ItemState current, ItemState previous, JsonNode metadata) {
    /** A state of an item: all of it as JSON, and its {@link ItemProjection projected} fields as a tree. */
    public record ItemState(CosmosRow row, JsonNode fields) {
        static final ItemState EMPTY =
                new ItemState(new CosmosRow(JsonNodeFactory.instance.objectNode()), MissingNode.getInstance());

        /** Whether the feed had this state, if only as an empty object. */
        public boolean isGiven() {
            return !fields.isMissingNode();
        }
    }

    /** 0 if it has none. */
    public long lsn() {
        return (metadata.isMissingNode() ? current.fields.path("_lsn") : metadata.path("lsn")).asLong();
    }

    /** In epoch seconds. */
    public long commitSeconds() {
        return (metadata.isMissingNode() ? current.fields.path("_ts") : metadata.path("crts")).asLong();
    }

    public int bytes() {
        return current.row.json().length + previous.row.json().length;
    }
}
