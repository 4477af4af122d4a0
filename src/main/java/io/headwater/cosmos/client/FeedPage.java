package io.headwater.cosmos.client;

import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.value.FeedItem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The answer to one read of a range. */
public sealed interface FeedPage {
    /**
     * What the range holds after the cursor, which may be nothing.
     *
     * @param end the LSN to go on from
     * @param newest the newest LSN that the replica has, or {@link #UNKNOWN}
     * @param caughtUp whether there is nothing after the cursor. An empty page alone does not say so
     */
    record ItemPage(List<FeedItem> items, long end, long newest, boolean caughtUp) implements FeedPage {
        public static final long UNKNOWN = -1;

        public long bytes() {
            return items.stream().mapToLong(FeedItem::bytes).sum();
        }

        /** Without the transactions that begin after so many bytes, which the next read gives again. */
        ItemPage cutAt(long maxBytes) {
            if (bytes() <= maxBytes) {
                return this;
            }
            List<FeedItem> kept = new ArrayList<>();
            long bytes = 0;
            long lsn = 0;
            for (FeedItem item : items.stream()
                    .sorted(Comparator.comparingLong(FeedItem::lsn))
                    .toList()) {
                if (bytes > maxBytes && item.lsn() != lsn) {
                    return new ItemPage(kept, lsn, newest, false);
                }
                kept.add(item);
                bytes += item.bytes();
                lsn = item.lsn();
            }
            return this;
        }
    }

    /** The range now spans several physical partitions, each with an LSN of its own: read them one by one. */
    record PartitionSplit(List<HashRange> parts) implements FeedPage {}

    /** The container does not exist any more, though another may have its name. */
    record Dropped() implements FeedPage {}
}
