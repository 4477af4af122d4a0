package io.headwater.mongodb.layout;

import io.headwater.model.Change;
import io.headwater.mongodb.value.BsonSlice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server said of a change, beyond its row.
 *
 * @param event null for a snapshot row or a repair. No field rule has been applied to it
 * @param shardKey all paths of the collection's shard key, in their order
 */
public record ServerEvent(@Nullable BsonSlice event, List<String> shardKey) {
    private static final ServerEvent NONE = new ServerEvent(null, List.of());

    static ServerEvent of(Change change) {
        return change.origin().event() instanceof ServerEvent server ? server : NONE;
    }
}
