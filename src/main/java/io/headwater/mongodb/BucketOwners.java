package io.headwater.mongodb;

import io.headwater.model.Identity;
import io.headwater.model.Table;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.spi.optional.SharedTables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells which of a collection's splits owns a row: the one that has the bucket of its {@code _id}. */
final class BucketOwners implements SharedTables.RowOwners {
    private final Map<String, Buckets> bySplit = new LinkedHashMap<>();
    private final @Nullable String soleOwner;

    BucketOwners(Table table, List<MongoSplitId> splits) {
        splits.forEach(split -> bySplit.put(split.id(), split.bucketsOf(table)));
        soleOwner = splits.get(0).divides(table) ? null : splits.get(0).id();
    }

    @Override
    public @Nullable String splitOf(Identity row) {
        if (soleOwner != null) {
            return soleOwner;
        }
        int bucket = bucketOf(row);
        return bySplit.entrySet().stream()
                .filter(split -> split.getValue().has(bucket))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    @Override
    public boolean ownAll() {
        return soleOwner != null
                || bySplit.values().stream().mapToInt(Buckets::size).sum() == Buckets.COUNT;
    }

    /** A key that no document can have is stale, and some one split must delete it. */
    private static int bucketOf(Identity row) {
        try {
            return Buckets.of(DocumentKey.ofIdentity(row).id());
        } catch (IllegalArgumentException noDocument) {
            return 0;
        }
    }
}
