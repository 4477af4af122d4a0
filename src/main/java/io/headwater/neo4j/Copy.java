package io.headwater.neo4j;

import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.CopyPlan;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Origin;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.Table;
import io.headwater.engine.value.Value;
import io.headwater.neo4j.pattern.Pattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table's present rows, by ranges of ids, so that a chunk costs the same wherever it lies. It shares its
 * {@link Graph} with the feed, which goes first, so each read is at least as new as all that the feed has given.
 */
final class Copy {
    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);
    private static final int SAMPLE_BYTES = 16 << 20;
    private static final String SERVER_MILLIS = "RETURN datetime.realtime().epochMillis";

    private final Graph graph;
    private final Table table;
    private final Selection selection;
    private final List<String> ends;
    private final Map<Kind, IdMap> maps = new ConcurrentHashMap<>();
    private final PageSize pageSize = new PageSize();

    /** Both ids are included. Its text is like {@code nodes 0 4095}. */
    record Range(Kind kind, long first, long last) implements Position {
        static Range parse(String text) {
            String[] parts = text.split(" ", 3);
            return new Range(
                    Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)),
                    Long.parseLong(parts[1]),
                    Long.parseLong(parts[2]));
        }

        Range after(long id) {
            return new Range(kind, id + 1, last);
        }

        @Override
        public String text() {
            return kind.name().toLowerCase(Locale.ROOT) + " " + first + " " + last;
        }
    }

    Copy(Graph graph, Table table, Selection selection) {
        this.graph = graph;
        this.table = table;
        this.selection = selection;
        this.ends = selection.endProperties();
    }

    List<Value> sample(int rows) {
        int patterns = selection.patterns().size();
        List<Value> sample = new ArrayList<>();
        for (Pattern pattern : selection.patterns()) {
            Kind kind = Kind.of(pattern);
            graph
                    .read(reading -> reading.page(
                            Kind.scan(pattern) + kind.returning + " LIMIT $limit",
                            Map.of(
                                    "patterns",
                                    List.of(Kind.parameter(pattern)),
                                    "ends",
                                    ends,
                                    "limit",
                                    Math.max(1, rows / patterns)),
                            row -> kind.decode(row, ends),
                            Kind.Found::bytes,
                            SAMPLE_BYTES / patterns))
                    .rows()
                    .stream()
                    .map(found -> selection.row(found.entity()))
                    .filter(Objects::nonNull)
                    .forEach(sample::add);
        }
        return sample;
    }

    CopyPlan plan(int parts) {
        List<Kind> kinds =
                selection.patterns().stream().map(Kind::of).distinct().sorted().toList();
        List<String> ranges = new ArrayList<>();
        long rows = 0;
        maps.clear();
        for (Kind kind : kinds) {
            IdMap map = map(kind);
            List<Long> starts = map.starts(Math.max(1, parts / kinds.size()));
            for (int i = 0; i < starts.size(); i++) {
                long last = i + 1 < starts.size() ? starts.get(i + 1) - 1 : Long.MAX_VALUE - 1;
                ranges.add(new Range(kind, starts.get(i), last).text());
            }
            rows += map.rows();
        }
        if (rows == 0) {
            LOG.warn(
                    "The patterns of {} match nothing yet. If you expected rows, check the labels and types, which are case-sensitive, and that the user may read them.",
                    table);
        }
        return new CopyPlan(ranges, rows);
    }

    Chunk read(Range range, int maxRows, int maxBytes) {
        Kind kind = range.kind();
        IdMap map = map(kind);
        int limit = Math.min(maxRows, pageSize.limit());
        List<IdMap.Span> spans = map.next(range.first(), range.last(), limit);
        if (spans.isEmpty()) {
            return new Chunk(List.of(), null, end -> true);
        }
        Map<String, Object> parameters = Map.of(
                "spans",
                spans.stream().map(span -> List.of(span.first(), span.last())).toList(),
                "patterns",
                patterns(kind).stream().map(Kind::parameter).toList(),
                "ends",
                ends,
                "limit",
                limit);
        record Read(Graph.Page<Kind.Found> page, long serverMillis) {}
        Read read = graph.read(reading -> new Read(
                reading.page(query(kind), parameters, row -> kind.decode(row, ends), Kind.Found::bytes, maxBytes),
                reading.value(SERVER_MILLIS).asLong()));
        long nanos = System.nanoTime();
        long serverMillis = read.serverMillis();
        pageSize.learn(read.page(), maxBytes);

        List<Kind.Found> found = read.page().rows();
        List<Chunk.Row> rows = new ArrayList<>(found.size());
        Origin origin = origin(serverMillis);
        for (Kind.Found one : found) {
            Row row = selection.row(one.entity());
            if (row != null) {
                rows.add(new Chunk.Row(
                        row.arrives(table, Operation.READ, origin, one.bytes()), range.after(one.number())));
            }
        }
        Range rest = range.after(
                read.page().cut() || found.size() == limit
                        ? found.get(found.size() - 1).number()
                        : spans.get(spans.size() - 1).last());
        return new Chunk(
                rows,
                map.next(rest.first(), rest.last(), 1).isEmpty() ? null : rest,
                end -> end instanceof Neo4jFeed.End feed && feed.passed(nanos, serverMillis));
    }

    /** Takes rows that {@link #read} or this method gave. */
    List<Change> readAgain(List<Change> rows) {
        List<Entity> entities = rows.stream()
                .map(change -> ((Row) Objects.requireNonNull(change.after())).entity())
                .toList();
        return graph.read(reading -> {
            Map<String, Entity> found = new HashMap<>();
            new Lookup(List.of(selection)).find(reading, entities, found, Integer.MAX_VALUE);
            Origin origin = origin(reading.value(SERVER_MILLIS).asLong());
            return entities.stream()
                    .map(entity -> selection.row(found.get(entity.id())))
                    .filter(Objects::nonNull)
                    .map(row -> row.arrives(
                            table, Operation.READ, origin, row.entity().bytes()))
                    .toList();
        });
    }

    static String query(Kind kind) {
        return """
                UNWIND $spans AS span UNWIND range(span[0], span[1]) AS i
                MATCH %s WHERE id(e) = i AND %s
                WITH * ORDER BY i %s LIMIT $limit
                """.formatted(kind.path, kind.selected, kind.returning);
    }

    private IdMap map(Kind kind) {
        return maps.computeIfAbsent(kind, absent -> graph.read(reading -> IdMap.scan(reading, patterns(kind))));
    }

    private List<Pattern> patterns(Kind kind) {
        return selection.patterns().stream()
                .filter(pattern -> Kind.of(pattern) == kind)
                .toList();
    }

    private static Origin origin(long serverMillis) {
        return new Origin(serverMillis, null, Collections.nCopies(CdcEvent.SOURCE_FIELDS.size(), null));
    }
}
