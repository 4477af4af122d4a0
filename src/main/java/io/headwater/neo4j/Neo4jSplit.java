package io.headwater.neo4j;

import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One database: its feed, and a copy of each selection. A position is a change identifier. */
final class Neo4jSplit implements SplitSource {
    private final Graph graph;
    private final ReadFence fence;
    private final boolean uniqueKeys;
    private final List<View> views = new ArrayList<>();
    private final Map<Table, Copy> copies = new HashMap<>();

    Neo4jSplit(Graph graph, String database, List<Selection> selections, Settings settings) {
        this.graph = graph;
        this.fence = new ReadFence(graph, Selectors.of(selections));
        RecordSettings records = new RecordSettings(settings);
        uniqueKeys = records.keyUnique();
        for (Selection selection : selections) {
            Table table = new Table(database, selection.name());
            views.add(new View(table, selection, settings.updates(), records.keyFields(table)));
            copies.put(table, new Copy(fence, table, selection));
        }
    }

    @Override
    public Position start(Start start) {
        String id;
        if (start instanceof Start.Token token) {
            id = ChangeId.parse(token.text());
        } else if (start instanceof Start.Earliest) {
            id = graph.read(reading -> reading.value("CALL db.cdc.earliest() YIELD id RETURN id"))
                    .asString();
        } else {
            id = graph.current();
        }
        fence.lift();
        Place place = Place.at(id);
        return graph.anyElementId().map(place::inStoreOf).orElse(place);
    }

    /** Runs the task's own queries: the feed's from the present position, and the snapshot's on no entity. */
    void probe(boolean snapshots) {
        List<Map<String, Object>> selectors =
                Selectors.of(views.stream().map(View::selection).toList());
        graph.read(reading -> reading.all(
                ChangeScan.QUERY + " LIMIT 1",
                Map.of("from", reading.current(), "selectors", selectors),
                CdcEvent::of));
        if (snapshots) {
            copies.values().forEach(Copy::probe);
        }
    }

    @Override
    public Feed follow(String position) {
        Place place = Place.parse(position)
                .orElseThrow(() -> SourceException.positionLost("The stored position is no change identifier."));
        return new Neo4jFeed(graph, fence, views, uniqueKeys, place);
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return copy(table).sample(rows);
    }

    @Override
    public CopyPlan plan(Table table, int ranges) {
        return copy(table).plan(ranges);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        return copy(table).read(range, maxRows, maxBytes);
    }

    @Override
    public List<Change> readAgain(Table table, List<Change> rows, String position) {
        return copy(table).readAgain(rows);
    }

    private Copy copy(Table table) {
        return Objects.requireNonNull(copies.get(table));
    }
}
