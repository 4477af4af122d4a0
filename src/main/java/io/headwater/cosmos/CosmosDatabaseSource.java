package io.headwater.cosmos;

import io.headwater.config.Start;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.CosmosErrors;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.CosmosSplitId;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.value.CosmosRow;
import io.headwater.cosmos.value.ItemIdentity;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.Identity;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.runtime.schedule.Waits;
import io.headwater.spi.Database;
import io.headwater.spi.Position;
import io.headwater.spi.Split;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.DroppableTables;
import io.headwater.spi.optional.DynamicSplits;
import io.headwater.spi.optional.IdentityDecoder;
import io.headwater.spi.optional.IncompleteFeed;
import io.headwater.spi.optional.ShapingSettings;
import io.headwater.spi.optional.SharedTables;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The captured containers of one database. Each starts as its own split, so a newly included one has no offset yet. */
final class CosmosDatabaseSource
        implements Database,
                DynamicSplits,
                SharedTables,
                IdentityDecoder,
                IncompleteFeed,
                ShapingSettings,
                DroppableTables {
    private final CosmosConnection connection;
    private final CosmosConfig config;
    private final CapturedContainers containers;

    /**
     * A container's time is in whole seconds, so one created in the second that the connector began in counts as old.
     * Listing waits for the end of that second, or such a container could be found late and lose its first writes.
     */
    private final Instant firstListing =
            Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);

    CosmosDatabaseSource(CosmosConnection connection, CosmosConfig config) {
        this.connection = connection;
        this.config = config;
        this.containers = new CapturedContainers(connection, config);
    }

    @Override
    public List<Split> splits() {
        if (!(config.settings().start() instanceof Start.Snapshot && new OutboxConfig(config.settings()).isEmpty())) {
            Waits.sleep(Duration.between(Instant.now(), firstListing));
        }
        return tables().stream().map(this::splitOf).toList();
    }

    @Override
    public Split splitOf(Table table) {
        return new Split(new CosmosSplitId(table, HashRange.ALL).toString(), table);
    }

    @Override
    public boolean isGone(Table table) {
        try {
            return ofDroppedTable(splitOf(table).id()).isPresent()
                    && connection.container(table.name()).find().isEmpty();
        } catch (RuntimeException e) {
            if (CosmosErrors.isOutOfScope(e)) {
                return false;
            }
            throw e;
        }
    }

    /** No container has this resource id. */
    @Override
    public Position beforeDrop() {
        return new CosmosPosition("unknown", config.feed(), 0, List.of(Segment.after(HashRange.ALL, 0)));
    }

    @Override
    public List<ShapingRule> shapingRules() {
        return config.deleteMarks().shapingRules();
    }

    @Override
    public Optional<Split> ofDroppedTable(String split) {
        return Optional.of(CosmosSplitId.parse(split).table())
                .filter(table -> table.database().equals(config.database())
                        && config.containers().test(table.name()))
                .map(table -> new Split(split, table));
    }

    @Override
    public boolean isPastDrop(String position) {
        return CosmosPosition.parse(position).isDropped();
    }

    /** A container's timestamp also changes when its definition is edited, which at worst causes an extra snapshot. */
    @Override
    public boolean createdAfter(String split, Instant connectorBegan) {
        return connection
                .container(CosmosSplitId.parse(split).table().name())
                .find()
                .filter(found -> found.modified().isAfter(connectorBegan))
                .isPresent();
    }

    @Override
    public Instant lastCreationBy(Instant time) {
        return containers.visible().stream()
                .map(ContainerMetadata::modified)
                .filter(modified -> !modified.isAfter(time))
                .max(Instant::compareTo)
                .orElse(Instant.EPOCH);
    }

    @Override
    public List<Table> tables() {
        return containers.find().stream()
                .map(ContainerMetadata::name)
                .map(name -> new Table(config.database(), name))
                .toList();
    }

    @Override
    public boolean owns(String split, Table table) {
        return CosmosSplitId.parse(split).table().equals(table);
    }

    @Override
    public RowOwners rowOwners(Table table, List<String> splits) {
        return new RangeOwners(connection.container(table.name()), splits);
    }

    /** The names of the partition key's fields go with their container. */
    @Override
    public Function<Identity, Value> identityFields(Table table) {
        PartitionKey key = PartitionKey.of(connection
                .container(table.name())
                .find()
                .map(ContainerMetadata::keyPaths)
                .orElse(List.of()));
        return identity -> new CosmosRow(key.identityFields(ItemIdentity.of(identity)));
    }

    /** The latest-version feed reports no deletes. */
    @Override
    public Optional<Duration> defaultReconcileInterval() {
        return config.feed() == FeedMode.LATEST ? Optional.of(Duration.ofHours(24)) : Optional.empty();
    }

    @Override
    public SplitSource open(String split) {
        CosmosSplitId id = CosmosSplitId.parse(split);
        return new CosmosSplitSource(connection.container(id.table().name()), id.range(), config);
    }

    @Override
    public void close() {
        connection.close();
    }
}
