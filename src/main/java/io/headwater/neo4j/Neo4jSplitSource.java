package io.headwater.neo4j;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.client.ReadFence;
import io.headwater.neo4j.client.ReadPrivileges;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.position.Neo4jPosition;
import io.headwater.neo4j.position.Neo4jStartPosition;
import io.headwater.neo4j.snapshot.Neo4jSnapshotReader;
import io.headwater.neo4j.stream.ChangeScan;
import io.headwater.neo4j.stream.FeedAfterNoFeed;
import io.headwater.neo4j.stream.Neo4jEventReader;
import io.headwater.neo4j.stream.Neo4jFeed;
import io.headwater.neo4j.stream.NoFeed;
import io.headwater.neo4j.stream.Selectors;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.Chunk;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.RowLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** One database: its feed, and a snapshot reader for each table. A position is a change identifier, if there is a feed. */
final class Neo4jSplitSource implements SplitSource, RowLookup {
    private final Neo4jConnection connection;
    private final Neo4jConnection system;
    private final ReadFence fence;
    private final FeedKind feedKind;
    private final List<Map<String, Object>> selectors;
    private final boolean uniqueKeys;
    private final List<Neo4jEventReader> eventReaders = new ArrayList<>();
    private final Map<Table, Neo4jSnapshotReader> snapshotReaders = new HashMap<>();

    Neo4jSplitSource(
            Neo4jConnection connection,
            Neo4jConnection system,
            String database,
            List<Selection> selections,
            HeadwaterConfig settings) {
        this.connection = connection;
        this.system = system;
        this.feedKind = FeedKind.of(settings);
        this.selectors = Selectors.of(selections);
        this.fence = new ReadFence(connection, selectors);
        RecordConfig records = new RecordConfig(settings);
        uniqueKeys = records.keyUnique();
        for (Selection selection : selections) {
            Table table = new Table(database, selection.name());
            eventReaders.add(new Neo4jEventReader(table, selection, settings.updates(), records.keyFields(table)));
            snapshotReaders.put(table, new Neo4jSnapshotReader(fence, table, selection));
        }
    }

    @Override
    public Position start(Start start) {
        return feedKind == FeedKind.NONE ? NoFeed.POSITION : positionAt(start);
    }

    private Neo4jPosition positionAt(Start start) {
        String id;
        if (start instanceof Start.Pasted token) {
            id = Neo4jStartPosition.parse(token.text());
        } else if (start instanceof Start.Earliest) {
            id = connection
                    .read(tx -> tx.value("CALL db.cdc.earliest() YIELD id RETURN id"))
                    .asString();
        } else {
            id = connection.current();
        }
        fence.lift();
        Neo4jPosition position = Neo4jPosition.at(id);
        return connection.anyElementId().map(position::inStoreOf).orElse(position);
    }

    /** Runs the task's own queries: the feed's from the present position, and the snapshot's on no entity. */
    void probe(boolean snapshots) {
        if (feedKind == FeedKind.CDC) {
            connection.read(tx -> tx.all(
                    ChangeScan.QUERY + " LIMIT 1",
                    Map.of("from", tx.current(), "selectors", selectors),
                    Neo4jEvent::of));
        }
        if (snapshots) {
            snapshotReaders.values().forEach(Neo4jSnapshotReader::probe);
        }
    }

    @Override
    public Feed openFeed(String position) {
        if (feedKind == FeedKind.NONE) {
            return new NoFeed(connection);
        }
        if (position.equals(NoFeed.POSITION.text())) {
            Neo4jPosition present = positionAt(new Start.Now());
            List<Table> tables =
                    eventReaders.stream().map(Neo4jEventReader::table).toList();
            return new FeedAfterNoFeed(tables, present, openFeed(present.text()));
        }
        Neo4jPosition parsed = Neo4jPosition.parse(position)
                .orElseThrow(() -> SourceException.positionLost("The stored position is not a change identifier."));
        return new Neo4jFeed(connection, fence, eventReaders, uniqueKeys, parsed);
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return snapshotReader(table).sample(rows);
    }

    @Override
    public SnapshotPlan plan(Table table, int ranges) {
        return snapshotReader(table).plan(ranges);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        return snapshotReader(table).read(range, maxRows, maxBytes);
    }

    @Override
    public List<Change> readAgain(Table table, List<Change> rows) {
        if (rows.stream().anyMatch(row -> row.operation() != Operation.DELETE)) {
            return snapshotReader(table).readAgain(rows);
        }
        // A row that is not found will be deleted. Neo4j hides rows without an error, and privileges can change.
        requireVisible(table);
        List<Change> found = snapshotReader(table).readAgain(rows);
        requireVisible(table);
        return found;
    }

    /** Why the user may not see all rows of a table, with the fix; usually nothing. */
    Optional<String> whyHidden(Table table) {
        Neo4jEventReader eventReader = eventReaders.stream()
                .filter(reader -> reader.table().equals(table))
                .findFirst()
                .orElseThrow();
        return ReadPrivileges.load(system, table.database())
                .flatMap(privileges -> privileges.obstacle(eventReader.selection(), eventReader.keyPaths()))
                .map(obstacle ->
                        "The user may not see all rows of " + table + ": " + obstacle + ". Hidden rows would be"
                                + " taken for deleted ones. Run GRANT MATCH {*} ON GRAPH <database> TO <role>, and revoke any DENY"
                                + " of TRAVERSE, MATCH or READ there.");
    }

    private void requireVisible(Table table) {
        whyHidden(table).ifPresent(cause -> {
            throw SourceException.fatal(
                    cause + (feedKind == FeedKind.CDC ? " Or set " + ReconcileConfig.ON_STALE_ROWS + "=keep." : ""));
        });
    }

    private Neo4jSnapshotReader snapshotReader(Table table) {
        return Objects.requireNonNull(snapshotReaders.get(table));
    }
}
