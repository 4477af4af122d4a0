package io.headwater.cosmos.stream;

import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.position.HashRange;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The newest LSNs that a split's snapshot reads have seen. A comparison relies on the stream for the items that moved
 * during its scan, so the stream is not caught up on a replica that has less.
 */
public final class NewestLsns {
    private final Map<HashRange, Long> byRange = new ConcurrentHashMap<>();

    public void note(HashRange range, FeedPage.ItemPage page) {
        byRange.merge(range, page.newest(), Math::max);
    }

    boolean areAheadOf(HashRange range, FeedPage.ItemPage page) {
        return page.newest() != FeedPage.ItemPage.UNKNOWN && page.newest() < byRange.getOrDefault(range, 0L);
    }

    /** Another container has other LSNs. */
    void forget() {
        byRange.clear();
    }
}
