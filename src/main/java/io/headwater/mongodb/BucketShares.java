package io.headwater.mongodb;

import io.headwater.model.Table;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.spi.optional.SplitHandover;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a split's buckets of a collection by the split that had them last.
 *
 * @param former latest first
 */
record BucketShares(MongoSplitId successor, List<MongoSplitId> former) {
    List<SplitHandover.Share> of(Table table) {
        List<SplitHandover.Share> shares = new ArrayList<>();
        Buckets own = successor.bucketsOf(table);
        BitSet left = new BitSet();
        left.set(own.from(), own.to());
        former.forEach(owner -> take(owner.id(), owner.bucketsOf(table), left, shares));
        take(null, own, left, shares);
        return shares;
    }

    private static void take(@Nullable String owner, Buckets had, BitSet left, List<SplitHandover.Share> shares) {
        for (int from = left.nextSetBit(had.from()); from >= 0 && from < had.to(); from = left.nextSetBit(from)) {
            int to = Math.min(had.to(), left.nextClearBit(from));
            left.clear(from, to);
            shares.add(new BucketShare(owner, new Buckets(from, to)));
        }
    }

    private record BucketShare(@Nullable String owner, Buckets buckets) implements SplitHandover.Share {
        @Override
        public String wholeRange() {
            return IdRange.ALL.within(buckets).text();
        }

        @Override
        public List<String> narrow(List<String> ranges) {
            return ranges.stream()
                    .map(range -> IdRange.parse(range).within(buckets))
                    .filter(range -> range.buckets().size() > 0)
                    .map(IdRange::text)
                    .toList();
        }
    }
}
