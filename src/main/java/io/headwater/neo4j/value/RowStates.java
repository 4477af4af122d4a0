package io.headwater.neo4j.value;

import io.headwater.model.Origin;
import org.jspecify.annotations.Nullable;

/**
 * What the official layout needs to know of a change, as its origin's event. No field rule has been applied to it.
 *
 * @param event null for a row that a snapshot read. It can be another entity's: that of a relationship's end
 * @param was null for a row that arrives whole
 * @param is null for a delete
 */
public record RowStates(
        @Nullable Neo4jEvent event,
        @Nullable Neo4jRow was,
        @Nullable Neo4jRow is,
        KeyConstraints keys) {
    public Origin in(Origin origin) {
        return new Origin(origin.commitMillis(), origin.transaction(), origin.extras(), this);
    }
}
