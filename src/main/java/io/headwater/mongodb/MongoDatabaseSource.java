package io.headwater.mongodb;

import com.mongodb.MongoServerException;
import com.mongodb.ReadPreference;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import io.headwater.config.EnumValidator;
import io.headwater.model.Identity;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.config.PipelineShaping;
import io.headwater.mongodb.position.Namespaces;
import io.headwater.mongodb.stream.StreamPipeline;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.spi.Database;
import io.headwater.spi.Feed;
import io.headwater.spi.Split;
import io.headwater.spi.SplitSource;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.optional.DroppableTables;
import io.headwater.spi.optional.IdentityDecoder;
import io.headwater.spi.optional.PeerRows;
import io.headwater.spi.optional.ServerSideFilter;
import io.headwater.spi.optional.ShapingSettings;
import io.headwater.spi.optional.SharedTables;
import io.headwater.spi.optional.TableScope;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica set or a sharded cluster, whose splits are its change streams. */
final class MongoDatabaseSource
        implements Database,
                PeerRows,
                TableScope,
                ServerSideFilter,
                IdentityDecoder,
                ShapingSettings,
                DroppableTables,
                SharedTables {
    static final Duration SERVER_SELECTION = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(MongoDatabaseSource.class);

    private final MongoConfig settings;
    private final MongoConnection connection;
    private final Set<Feed> openFeeds = ConcurrentHashMap.newKeySet();

    /** The tables that a listing must have to be trusted without a check: at first the one that is named, then the last listing. */
    private volatile @Nullable List<Table> complete;

    MongoDatabaseSource(MongoConfig settings) {
        this.settings = settings;
        this.connection = new MongoConnection(settings, SERVER_SELECTION);
        Table only = settings.namespaces.onlyTable();
        this.complete = only == null ? null : List.of(only);
    }

    @Override
    public List<Split> splits() {
        if (settings.divided != null && !connection.tables().contains(settings.divided.table())) {
            LOG.warn(
                    "{}: {} names {}, which does not exist yet. Names are case-sensitive.",
                    settings.shared.connectorName(),
                    MongoConfig.SPLITS,
                    settings.divided.table());
        }
        return settings.splitIds().stream()
                .map(splitId -> new Split(splitId.id(), null))
                .toList();
    }

    /**
     * The server lists only what the user may see, so a hidden collection would look dropped. Opening a stream fails
     * unless the user may read all that is captured. That is costly, so it is done only where a table may be missing.
     */
    @Override
    public List<Table> tables() {
        List<Table> tables = connection.tables();
        List<Table> known = complete;
        if (known == null || !new HashSet<>(tables).containsAll(known)) {
            StreamPipeline.watch(connection, List.of()).tryOut();
        }
        complete = tables;
        return tables;
    }

    @Override
    public boolean owns(String split, Table table) {
        return settings.splitId(split).owns(table);
    }

    @Override
    public RowOwners rowOwners(Table table, List<String> splits) {
        return new BucketOwners(table, splits.stream().map(settings::splitId).toList());
    }

    @Override
    public SplitSource open(String split) {
        return new MongoSplitSource(connection, settings.splitId(split), openFeeds);
    }

    @Override
    public String scope() {
        return settings.namespaces.scope();
    }

    @Override
    public boolean covers(String scope, Table table) {
        return Namespaces.ofScope(scope).captures(table);
    }

    @Override
    public List<ShapingRule> shapingRules() {
        return Stream.concat(PipelineShaping.of(settings).stream(), settings.layout.shapingRules())
                .toList();
    }

    @Override
    public Map<String, String> formats() {
        return Map.of(MongoConfig.LEGACY_UUIDS, EnumValidator.spelling(settings.legacyUuids));
    }

    /** A listing leaves out a collection that the user may not read, while a read of it is refused. */
    @Override
    public boolean isGone(Table table) {
        try {
            return settings.namespaces.captures(table)
                    && connection
                                    .collection(table)
                                    .withReadPreference(ReadPreference.primary())
                                    .find()
                                    .projection(Projections.include("_id"))
                                    .first()
                            == null;
        } catch (MongoServerException e) {
            if (MongoErrors.isDenial(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Asks the server, since it drops excluded fields before documents reach the connector. */
    @Override
    public boolean hasWithheldField(Table table, List<String> path, int rows) {
        String dotted = String.join(".", path);
        return path.stream().noneMatch(step -> step.isEmpty() || step.startsWith("$") || step.contains("\0"))
                && connection.droppedPaths().stream().anyMatch(dropped -> (dotted + ".").startsWith(dropped + "."))
                && connection
                                .collection(table)
                                .aggregate(List.of(
                                        Aggregates.limit(rows),
                                        Aggregates.match(Filters.exists(dotted)),
                                        Aggregates.limit(1),
                                        Aggregates.count()))
                                .first()
                        != null;
    }

    @Override
    public Function<Identity, Value> identityFields(Table table) {
        return identity -> DocumentKey.ofIdentity(identity).shownWith(settings.legacyUuids);
    }

    /**
     * On a sharded cluster, MongoDB's connector keys a copied row without its shard key. That key would look stale, and
     * its delete would make a sink remove the live row.
     */
    @Override
    public @Nullable String keySpelling(List<String> keyTexts, byte[] value) {
        boolean keysMayDiffer = settings.layout.name() == LayoutName.OFFICIAL && connection.isSharded();
        return !keysMayDiffer && settings.records.peerLayout() instanceof PeerRows rows
                ? rows.keySpelling(keyTexts, value)
                : null;
    }

    @Override
    public void close() {
        connection.closeAfter(() -> openFeeds.forEach(Feed::close));
    }
}
