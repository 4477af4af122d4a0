package io.headwater.cosmos.check;

import static io.headwater.cosmos.check.ScratchContainer.item;
import static io.headwater.cosmos.position.FeedMode.ALL_VERSIONS;
import static io.headwater.cosmos.position.FeedMode.LATEST;
import static io.headwater.cosmos.position.HashRange.ALL;

import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import io.headwater.check.Finding;
import io.headwater.cosmos.client.CosmosErrors;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Trials of the all-versions feed, each on an empty container. */
final class AllVersionsTrials {
    private static final int ITEMS = 5;

    private AllVersionsTrials() {}

    static Finding refusesAllVersions(ScratchContainer container) {
        try {
            return hasAllVersions(container) ? Finding.untried("The account has that feed.") : Finding.HOLDS;
        } catch (CosmosException e) {
            if (CosmosErrors.classify(e).kind() == SourceException.Kind.OUTAGE) {
                throw e;
            }
            return Finding.broken("It answers " + e.getStatusCode() + ".");
        }
    }

    static Finding countsAlike(ScratchContainer container) {
        long start = container.presentLsn(ALL_VERSIONS);
        List<Long> latest = container.write(ITEMS).stream().map(FeedItem::lsn).toList();
        List<Long> versions = container.read(ALL_VERSIONS, ALL, start, ITEMS).stream()
                .map(FeedItem::lsn)
                .toList();
        if (!latest.equals(versions)) {
            return Finding.broken("The same writes have the LSNs " + latest + " and " + versions + ".");
        }
        long before = container.presentLsn(ALL_VERSIONS);
        long session = container.itemPage(LATEST, ALL, before, 1).newest();
        long after = container.presentLsn(ALL_VERSIONS);
        return Finding.holdsIf(
                session == FeedPage.ItemPage.UNKNOWN || (before <= session && session <= after),
                "The session token is at " + session + ", and the feed at " + after + ".");
    }

    static Finding etagsAgree(ScratchContainer container) {
        long start = container.presentLsn(ALL_VERSIONS);
        FeedItem first = container.write(1).get(0);
        container.writer().upsertItem(item("item0", "key0").put("changed", true));
        List<Long> latest =
                digests(Stream.concat(Stream.of(first), container.read(LATEST, ALL, first.lsn(), 1).stream())
                        .toList());
        return Finding.holdsIf(
                Set.copyOf(latest).size() == 2 && latest.equals(digests(container.read(ALL_VERSIONS, ALL, start, 2))),
                "Two writes of an item did not give the same two etags in both feeds.");
    }

    static Finding namesDeletedItem(ScratchContainer container) {
        long start = container.presentLsn(ALL_VERSIONS);
        List<Identity> created = container.identities(container.write(1));
        container.writer().deleteItem(item("item0", "key0"), new CosmosItemRequestOptions());
        List<FeedItem> versions = container.read(ALL_VERSIONS, ALL, start, 2);
        try {
            return Finding.holdsIf(
                    versions.size() == 2
                            && container
                                    .events()
                                    .version(versions.get(1))
                                    .change()
                                    .identity()
                                    .equals(created.get(0)),
                    "No delete named the item.");
        } catch (SourceException unknownSpelling) {
            return Finding.broken("Its metadata is " + versions.get(1).metadata() + ".");
        }
    }

    static Function<ScratchContainer, Finding> whereOffered(Function<ScratchContainer, Finding> trial) {
        return container -> hasAllVersions(container)
                ? trial.apply(container)
                : Finding.untried("The account lacks the all-versions feed.");
    }

    private static boolean hasAllVersions(ScratchContainer container) {
        try {
            container.presentLsn(ALL_VERSIONS);
            return true;
        } catch (SourceException e) {
            if (e.kind() != SourceException.Kind.FATAL) {
                throw e;
            }
            return false;
        }
    }

    private static List<Long> digests(List<FeedItem> items) {
        return items.stream().map(item -> item.current().row().digest()).toList();
    }
}
