package io.headwater.cosmos.client;

import com.azure.cosmos.models.CosmosContainerProperties;
import java.time.Instant;
import java.util.List;

/**
 * What the account says of a container.
 *
 * @param rid its internal id, which is new when it is re-created
 * @param modified when it was created, or its definition last changed
 */
public record ContainerMetadata(String name, String rid, List<String> keyPaths, Instant modified) {
    static ContainerMetadata of(CosmosContainerProperties container) {
        // Containers from before partitioning have no key.
        List<String> paths = container.getPartitionKeyDefinition() == null
                ? List.of()
                : container.getPartitionKeyDefinition().getPaths();
        return new ContainerMetadata(container.getId(), container.getResourceId(), paths, container.getTimestamp());
    }
}
