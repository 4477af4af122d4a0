package io.headwater.cosmos.check;

import static io.headwater.cosmos.check.ScratchContainer.item;
import static io.headwater.cosmos.position.FeedMode.LATEST;
import static io.headwater.cosmos.position.HashRange.ALL;

import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.PartitionKey;
import io.headwater.check.Finding;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.client.PartitionKeyHash;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.ItemIdentity;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import java.util.List;
import java.util.stream.IntStream;

/** Trials of the latest-version feed, each on an empty container. */
final class LatestFeedTrials {
    private static final int ITEMS = 5;

    /** Cut at the middle of each version's hashes. */
    private static final List<HashRange> RANGES = List.of(
            new HashRange("", "05C1DFFFFFFFFC"),
            new HashRange("05C1DFFFFFFFFC", "1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"),
            new HashRange("1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF", "FF"));

    private LatestFeedTrials() {}

    static Finding resumes(ScratchContainer container) {
        List<Long> lsns = container.write(ITEMS).stream().map(FeedItem::lsn).toList();
        for (int i = 0; i < lsns.size(); i++) {
            List<Long> expected = lsns.subList(i + 1, lsns.size());
            List<Long> read = container.read(LATEST, ALL, lsns.get(i), expected.size()).stream()
                    .map(FeedItem::lsn)
                    .toList();
            if (!read.equals(expected)) {
                return Finding.broken("After LSN " + lsns.get(i) + " came " + read + ", not " + expected + ".");
            }
        }
        return Finding.HOLDS;
    }

    static Finding keepsTransactions(ScratchContainer container) {
        CosmosBatch batch = CosmosBatch.createCosmosBatch(new PartitionKey("one"));
        IntStream.range(0, ITEMS).forEach(i -> batch.createItemOperation(item("item" + i, "one")));
        if (!container.writer().executeCosmosBatch(batch).isSuccessStatusCode()) {
            throw SourceException.outage("The transaction failed.");
        }
        List<Long> lsns = container.read(LATEST, ALL, 0, ITEMS).stream()
                .map(FeedItem::lsn)
                .distinct()
                .toList();
        if (lsns.size() != 1) {
            return Finding.broken("Its items have the LSNs " + lsns + ".");
        }
        int inPage = container.itemPage(LATEST, ALL, lsns.get(0) - 1, 1).items().size();
        return Finding.holdsIf(inPage == ITEMS, "A page had " + inPage + " of its " + ITEMS + " items.");
    }

    static Finding tellsNewest(ScratchContainer container) {
        long lsn = container.write(1).get(0).lsn();
        FeedPage.ItemPage page = container.itemPage(LATEST, ALL, lsn, 1);
        long told = page.newest() == FeedPage.ItemPage.UNKNOWN ? page.end() : page.newest();
        return Finding.holdsIf(told >= lsn, "After a write at LSN " + lsn + " the reply told " + told + ".");
    }

    static Finding overridesLsn(ScratchContainer container) {
        long own = 1L << 40;
        container.writer().createItem(item("item", "one").put("_lsn", own));
        return Finding.holdsIf(
                container.read(LATEST, ALL, 0, 1).stream().anyMatch(item -> item.lsn() != own),
                "The item's own came last.");
    }

    static Finding hashesAsTheSdk(ScratchContainer container) {
        List<Identity> all = container.identities(container.write(4 * ITEMS));
        PartitionKeyHash hash = container.metadata().keyHash();
        for (HashRange range : RANGES) {
            List<Identity> expected = all.stream()
                    .filter(item ->
                            range.contains(hash.hash(ItemIdentity.of(item).partitionKey())))
                    .toList();
            if (!container
                    .identities(container.read(LATEST, range, 0, expected.size()))
                    .equals(expected)) {
                return Finding.broken("Range " + range + " has other items, under hash version "
                        + (hash.version1() ? 1 : 2) + " and the partition key "
                        + container.metadata().keyPaths() + ".");
            }
        }
        return Finding.HOLDS;
    }
}
