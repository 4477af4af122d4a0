package io.headwater.neo4j;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Identity;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.SelectionShaping;
import io.headwater.neo4j.snapshot.StartRange;
import io.headwater.neo4j.value.KeyConstraints;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.Database;
import io.headwater.spi.Split;
import io.headwater.spi.optional.IdentityDecoder;
import io.headwater.spi.optional.IncompleteFeed;
import io.headwater.spi.optional.OwnFieldRules;
import io.headwater.spi.optional.ShapingSettings;
import io.headwater.spi.optional.SnapshotOrder;
import io.headwater.spi.optional.TableScope;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.neo4j.driver.AccessMode;
import org.neo4j.driver.Driver;
import org.neo4j.driver.Session;
import org.neo4j.driver.SessionConfig;

/** A server or a cluster. Each of its chosen databases is a split, and has every selection as a table. */
final class Neo4jDatabaseSource
        implements Database,
                TableScope,
                SnapshotOrder,
                IdentityDecoder,
                IncompleteFeed,
                OwnFieldRules,
                ShapingSettings {
    private static final Duration INTERVAL_WITHOUT_FEED = Duration.ofMinutes(1);

    private final HeadwaterConfig settings;
    private final List<Selection> selections;
    private final Driver driver;
    private List<String> names;

    Neo4jDatabaseSource(HeadwaterConfig settings, Duration connectTimeout) {
        this.settings = settings;
        selections = new Neo4jConfig(settings).all();
        Neo4jConnectionConfig connection = new Neo4jConnectionConfig(settings);
        names = connection.databases();
        driver = Neo4jConnection.openDriver(connection, connectTimeout);
    }

    Neo4jConnection connection(String database) {
        return new Neo4jConnection(driver, database);
    }

    /** The configured databases, or else the user's home database. */
    synchronized List<String> names() {
        if (names.isEmpty()) {
            try (Session session = driver.session(SessionConfig.builder()
                    .withDefaultAccessMode(AccessMode.READ)
                    .build())) {
                names = List.of(session.run("RETURN 1").consume().database().name());
            }
        }
        return names;
    }

    @Override
    public List<Split> splits() {
        return names().stream().map(name -> new Split(name, null)).toList();
    }

    @Override
    public List<Table> tables() {
        return names().stream()
                .flatMap(name -> selections.stream().map(selection -> new Table(name, selection.name())))
                .toList();
    }

    @Override
    public boolean owns(String split, Table table) {
        return table.database().equals(split) && selectionOf(table).isPresent();
    }

    @Override
    public int snapshotStage(Table table) {
        return selectionOf(table).filter(Selection::hasRelationships).isPresent() ? 1 : 0;
    }

    /** Within a table too, so that a sink has a relationship's nodes before it. */
    @Override
    public int rangeStage(String range) {
        return StartRange.parse(range).isPresent() ? 1 : 0;
    }

    @Override
    public Function<Identity, Value> identityFields(Table table) {
        return identity -> Neo4jRow.identity(Neo4jRow.elementId(identity));
    }

    @Override
    public Optional<Duration> defaultReconcileInterval() {
        return FeedKind.of(settings) == FeedKind.NONE ? Optional.of(INTERVAL_WITHOUT_FEED) : Optional.empty();
    }

    @Override
    public boolean missesWrites() {
        return FeedKind.of(settings) == FeedKind.NONE;
    }

    @Override
    public List<OwnRule> fieldRules() {
        return selections.stream()
                .flatMap(selection -> PatternRule.of(
                        selection, () -> names().stream().map(this::connection).toList()))
                .toList();
    }

    @Override
    public Neo4jSplitSource open(String split) {
        List<Selection> tables = selections;
        if (new RecordConfig(settings).peerLayout() != null) {
            // Read at their first use, which is in a job that an outage only delays.
            Map<String, KeyConstraints> read = new ConcurrentHashMap<>();
            Supplier<KeyConstraints> keys = () -> read.computeIfAbsent(
                    split, name -> Constraints.read(connection(name)).keys());
            tables = selections.stream().map(table -> table.showing(keys)).toList();
        }
        return new Neo4jSplitSource(connection(split), connection("system"), split, tables, settings);
    }

    @Override
    public String scope() {
        return selections.stream().map(Neo4jDatabaseSource::inScope).sorted().collect(Collectors.joining(" "));
    }

    /** Version 0.2.1 stored a fingerprint of each table's patterns in place of its name. */
    @Override
    public boolean isScope(String stored) {
        return stored.equals(scope())
                || stored.equals(selections.stream().map(Selection::fingerprint).collect(Collectors.joining(" ")));
    }

    @Override
    public boolean covers(String scope, Table table) {
        List<String> stored = List.of(scope.split(" ", -1));
        return selectionOf(table)
                .filter(selection -> stored.contains(inScope(selection)) || stored.contains(selection.fingerprint()))
                .isPresent();
    }

    private static String inScope(Selection selection) {
        return ":" + URLEncoder.encode(selection.name(), StandardCharsets.UTF_8);
    }

    @Override
    public List<ShapingRule> shapingRules() {
        return selections.stream()
                .flatMap(selection -> SelectionShaping.of(selection).stream())
                .toList();
    }

    @Override
    public void close() {
        driver.closeAsync()
                .toCompletableFuture()
                .exceptionally(error -> null)
                .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                .join();
    }

    private Optional<Selection> selectionOf(Table table) {
        return selections.stream()
                .filter(selection -> selection.name().equals(table.name()))
                .findFirst();
    }
}
