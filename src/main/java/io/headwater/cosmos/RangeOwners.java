package io.headwater.cosmos;

import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.PartitionKeyHash;
import io.headwater.cosmos.position.CosmosSplitId;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.value.ItemIdentity;
import io.headwater.model.Identity;
import io.headwater.spi.optional.SharedTables;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells which of a container's splits owns a row: the one whose range holds the hash of the row's partition key. */
final class RangeOwners implements SharedTables.RowOwners {
    private record Owner(String split, HashRange range) {}

    private final ContainerClient container;
    private final Optional<PartitionKeyHash> keyHash;
    private final NavigableMap<String, Owner> byMinimum = new TreeMap<>();
    private final boolean ownAll;

    RangeOwners(ContainerClient container, List<String> splits) {
        this.container = container;
        this.keyHash = presentHash();
        for (String split : splits) {
            HashRange range = CosmosSplitId.parse(split).range();
            byMinimum.put(range.min(), new Owner(split, range));
        }
        this.ownAll = HashRange.ALL.isMadeUpOf(
                byMinimum.values().stream().map(Owner::range).toList());
    }

    @Override
    public @Nullable String splitOf(Identity row) {
        ItemIdentity item;
        try {
            item = ItemIdentity.of(row);
        } catch (IllegalArgumentException noItem) {
            return null;
        }
        // How the service hashes such a key is not known, and the wrong owner would not find the item, and delete it.
        if (!ownAll && keyHash.isPresent() && !item.hasValidUnicodeKey()) {
            return null;
        }
        // The rows of a container that is gone need only be shared out alike by every task.
        String hash = keyHash.orElse(PartitionKeyHash.VERSION_2).hash(item.partitionKey());
        Map.Entry<String, Owner> below = byMinimum.floorEntry(hash);
        return below != null && below.getValue().range().contains(hash)
                ? below.getValue().split()
                : null;
    }

    @Override
    public boolean ownAll() {
        return ownAll;
    }

    @Override
    public boolean isCurrent() {
        return ownAll || presentHash().equals(keyHash);
    }

    private Optional<PartitionKeyHash> presentHash() {
        return container.find().map(ContainerMetadata::keyHash);
    }
}
