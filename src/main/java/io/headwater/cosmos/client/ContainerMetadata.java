package io.headwater.cosmos.client;

import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.PartitionKeyDefinition;
import java.time.Instant;
import java.util.List;

/**
 * What the account says of a container.
 *
 * @param rid its internal id, which is new when it is re-created
 * @param modified when it was created, or its definition last changed
 */
public record ContainerMetadata(
        String name, String rid, List<String> keyPaths, PartitionKeyHash keyHash, Instant modified) {
    static ContainerMetadata of(CosmosContainerProperties container) {
        // Containers from before partitioning have no key.
        PartitionKeyDefinition key = container.getPartitionKeyDefinition();
        return new ContainerMetadata(
                container.getId(),
                container.getResourceId(),
                key == null ? List.of() : key.getPaths(),
                key == null ? PartitionKeyHash.VERSION_2 : PartitionKeyHash.of(key),
                container.getTimestamp());
    }

    /** The present epoch second. A worker's slow clock must not make the last edit look like a later restore. */
    public long presentSecond() {
        return Math.max(Instant.now().getEpochSecond(), modified.getEpochSecond());
    }
}
