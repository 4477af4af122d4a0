package io.headwater.cosmos.check;

import static com.azure.cosmos.models.PartitionKeyDefinitionVersion.V1;
import static com.azure.cosmos.models.PartitionKeyDefinitionVersion.V2;
import static io.headwater.cosmos.position.FeedMode.LATEST;
import static io.headwater.cosmos.position.HashRange.ALL;

import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import io.headwater.check.Assumption;
import io.headwater.check.Finding;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.FeedPage;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The assumptions that docs/cosmos.md lists. Each trial has a container to itself, which it removes. */
record CosmosAssumptions(CosmosDatabase database, CosmosConnection reader) {
    private static final String NO_SPLIT = "Only the service splits or merges partitions.";

    List<Assumption> all() {
        return List.of(
                tried(
                        "The service resumes from any LSN in a continuation token that Headwater builds",
                        LatestFeedTrials::resumes),
                tried("A transaction shares one LSN and stays in one page", LatestFeedTrials::keepsTransactions),
                tried(
                        "A reply has a session token, or its ETag is the newest LSN once the feed is caught up",
                        LatestFeedTrials::tellsNewest),
                tried("The feed's `_lsn` follows an `_lsn` of the item's own", LatestFeedTrials::overridesLsn),
                tried(
                        "A reply's `x-ms-content-path` or `_rid`, if it has one, names the container that answered",
                        this::namesContainer),
                new Assumption(
                        "Any range of hashes can be read, and holds the items whose keys the SDK hashes into it",
                        this::hashesAsTheSdk),
                tried("The all-versions feed answers 400 where it is off", AllVersionsTrials::refusesAllVersions),
                tried(
                        "Both feeds and session tokens count the same LSNs",
                        AllVersionsTrials.whereOffered(AllVersionsTrials::countsAlike)),
                tried(
                        "Both feeds give an item the same `_etag`, which each write changes",
                        AllVersionsTrials.whereOffered(AllVersionsTrials::etagsAgree)),
                new Assumption(
                        "A delete spells a nested partition key by its path or by its last name",
                        () -> in(
                                V2,
                                AllVersionsTrials.whereOffered(AllVersionsTrials::namesDeletedItem),
                                "/id",
                                "/nested/k")),
                Assumption.untried("LSNs go on in every region, and across splits and merges", NO_SPLIT),
                Assumption.untried("A partition's `parents` name all its ancestors", NO_SPLIT),
                Assumption.untried(
                        "After a merge the all-versions feed answers 500, with \"more than two children\"", NO_SPLIT),
                Assumption.untried(
                        "The all-versions feed answers 400 where a position is too old",
                        "That takes the backup's whole retention."),
                Assumption.untried(
                        "A restore moves the container's `_ts`", "An account key can't restore a container."),
                Assumption.untried(
                        "A forced failover loses no write that was already read",
                        "An account key can't force a failover."),
                Assumption.untried(
                        "A role on a container may read the account, that container and its partition key ranges",
                        "An account key can't assign a role. Validating the connector's config tries yours."));
    }

    private Finding namesContainer(ScratchContainer first) {
        first.write(1);
        first.writer().delete();
        ScratchContainer.create(database, reader, first.metadata().name(), V2, "/k")
                .write(1);
        return Finding.holdsIf(
                first.page(LATEST, ALL, 0, 1) instanceof FeedPage.Dropped,
                "A re-created container passed for the old one.");
    }

    private Finding hashesAsTheSdk() {
        return Stream.<Supplier<Finding>>of(
                        () -> in(V1, LatestFeedTrials::hashesAsTheSdk, "/k"),
                        () -> in(V2, LatestFeedTrials::hashesAsTheSdk, "/k"),
                        () -> in(V2, LatestFeedTrials::hashesAsTheSdk, "/k", "/nested/k"))
                .map(Supplier::get)
                .filter(finding -> !finding.equals(Finding.HOLDS))
                .findFirst()
                .orElse(Finding.HOLDS);
    }

    private Assumption tried(String text, Function<ScratchContainer, Finding> trial) {
        return new Assumption(text, () -> in(V2, trial, "/k"));
    }

    /** One container at a time keeps the account's provisioned throughput, and so the cost, at the least. */
    private Finding in(
            PartitionKeyDefinitionVersion hash, Function<ScratchContainer, Finding> trial, String... keyPaths) {
        ScratchContainer container =
                ScratchContainer.create(database, reader, UUID.randomUUID().toString(), hash, keyPaths);
        Finding finding = trial.apply(container);
        container.writer().delete();
        return finding;
    }
}
