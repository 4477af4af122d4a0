package io.headwater.cosmos.client;

import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosBridgeInternal;
import com.azure.cosmos.implementation.caches.AsyncCacheNonBlocking;
import com.azure.cosmos.implementation.caches.RxPartitionKeyRangeCache;
import java.lang.reflect.Field;

/**
 * The SDK keeps a map of partitions for each rid, and refreshes it only with later splits and merges. A restored
 * container has its old rid and other partitions, so reads would go to the wrong ones, or to none, for good.
 */
final class RoutingMaps {
    private RoutingMaps() {}

    @SuppressWarnings("unchecked")
    static void forget(CosmosAsyncContainer container, String rid) {
        try {
            Field maps = RxPartitionKeyRangeCache.class.getDeclaredField("routingMapCache");
            maps.setAccessible(true);
            Object cache =
                    maps.get(CosmosBridgeInternal.getContextClient(container).getPartitionKeyRangeCache());
            ((AsyncCacheNonBlocking<String, ?>) cache).remove(rid);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This azure-cosmos is not the version that the plugin bundles", e);
        }
    }
}
