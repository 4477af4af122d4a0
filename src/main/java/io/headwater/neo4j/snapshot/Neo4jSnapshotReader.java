package io.headwater.neo4j.snapshot;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.client.Neo4jLookup;
import io.headwater.neo4j.client.ReadFence;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.stream.Neo4jFeed;
import io.headwater.neo4j.stream.NoFeed;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.spi.Chunk;
import io.headwater.spi.PageSize;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.exceptions.TransientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table's present rows, by ranges of node ids, so that a chunk costs the same wherever it lies. Each read is at
 * least as new as all that the feed has given.
 */
public final class Neo4jSnapshotReader {
    private static final Logger LOG = LoggerFactory.getLogger(Neo4jSnapshotReader.class);
    private static final int SAMPLE_BYTES = 16 << 20;
    private static final String SERVER_MILLIS = "RETURN datetime.realtime().epochMillis";

    private final ReadFence fence;
    private final Table table;
    private final Selection selection;
    private final List<EntityKind> kinds;
    private final Map<EntityKind, IdMap> maps = new ConcurrentHashMap<>();
    private final RelationshipIds relationshipIds;
    private final PageSize pageSize = Neo4jConnection.pageSize();
    private final AtomicBoolean planned = new AtomicBoolean();

    /** A range of nodes. Both ids are included. Its text is like {@code nodes 0 4095}. */
    public record Range(long first, long last) implements Position {
        public static Range parse(String text) {
            String[] parts = text.split(" ", -1);
            if (parts.length != 3 || !parts[0].equals("nodes")) {
                throw new IllegalArgumentException("This is no range of nodes or of relationships.");
            }
            return new Range(Long.parseLong(parts[1]), Long.parseLong(parts[2]));
        }

        Range after(long id) {
            return new Range(id + 1, last);
        }

        @Override
        public String text() {
            return "nodes " + first + " " + last;
        }
    }

    /** Entities, and when they were read: by the server's clock, and by {@link System#nanoTime}. */
    private record Read(Neo4jConnection.ResultPage<EntityKind.FoundEntity> page, long serverMillis, long nanos) {}

    public Neo4jSnapshotReader(ReadFence fence, Table table, Selection selection) {
        this.fence = fence;
        this.table = table;
        this.selection = selection;
        this.kinds = selection.patterns().stream()
                .map(EntityKind::of)
                .distinct()
                .sorted()
                .toList();
        this.relationshipIds = new RelationshipIds(patterns(EntityKind.RELATIONSHIPS));
    }

    public List<Value> sample(int rows) {
        List<String> ends = selection.endProperties();
        int patterns = selection.patterns().size();
        List<Value> sample = new ArrayList<>();
        for (Pattern pattern : selection.patterns()) {
            EntityKind kind = EntityKind.of(pattern);
            fence
                    .graph()
                    .read(tx -> tx.page(
                            EntityKind.scan(pattern) + " WITH *, 0 AS i LIMIT $limit" + kind.returning,
                            Map.of(
                                    "patterns",
                                    List.of(EntityKind.parameter(pattern)),
                                    "ends",
                                    ends,
                                    "limit",
                                    Math.max(1, rows / patterns)),
                            row -> kind.decode(row, ends),
                            EntityKind.FoundEntity::bytes,
                            SAMPLE_BYTES / patterns))
                    .rows()
                    .stream()
                    .map(found -> selection.row(found.entity()))
                    .filter(Objects::nonNull)
                    .forEach(sample::add);
        }
        return sample;
    }

    public SnapshotPlan plan(int parts) {
        List<String> ranges = new ArrayList<>();
        long rows = 0;
        maps.clear();
        relationshipIds.clear();
        for (EntityKind kind : kinds) {
            IdMap map = map(kind);
            List<Long> starts = map.starts(Math.max(1, parts / kinds.size()));
            for (int i = 0; i < starts.size(); i++) {
                long last = i + 1 < starts.size() ? starts.get(i + 1) - 1 : Long.MAX_VALUE - 1;
                ranges.add(
                        kind == EntityKind.NODES
                                ? new Range(starts.get(i), last).text()
                                : StartRange.of(starts.get(i), last).text());
            }
            rows += map.rows();
        }
        if (selection.showsKeys() && kinds.size() > 1) {
            // Neo4j's sink drops a relationship that comes before its nodes. A scan after theirs sends it once more.
            maps.remove(EntityKind.RELATIONSHIPS);
        }
        // Each comparison plans again.
        if (!planned.getAndSet(true) && rows == 0) {
            LOG.warn(
                    "The patterns of {} match nothing yet. If you expected rows, check the labels and types, which are case-sensitive, and that the user may read them.",
                    table);
        }
        return new SnapshotPlan(ranges, rows);
    }

    public Chunk read(String range, int maxRows, int maxBytes) {
        int limit = Math.min(maxRows, pageSize.limit());
        try {
            return StartRange.parse(range)
                    .map(starts -> relationships(starts, limit, maxBytes))
                    .orElseGet(() -> nodes(Range.parse(range), limit, maxBytes));
        } catch (TransientException e) {
            // The server sorts a chunk in its memory, which rows that are much larger than the last ones can exceed.
            pageSize.shrink(pageSize.limit());
            throw e;
        }
    }

    /** Has the server plan and run each of the snapshot's queries, on no entity. */
    public void probe() {
        Map<String, Object> nothing = new HashMap<>(Map.of(
                "spans", List.of(), "numbers", List.of(), "patterns", List.of(), "ends", selection.endProperties()));
        List.of("node", "after", "least", "greatest", "limit").forEach(number -> nothing.put(number, 0));
        Stream<String> queries = Stream.concat(
                kinds.stream().map(Neo4jSnapshotReader::query),
                selection.hasRelationships()
                        ? Stream.of(RelationshipIds.query(patterns(EntityKind.RELATIONSHIPS)))
                        : Stream.of());
        queries.forEach(query -> fence.graph().all(query, nothing, row -> row));
    }

    private Chunk nodes(Range range, int limit, int maxBytes) {
        IdMap map = map(EntityKind.NODES);
        List<IdMap.Span> spans = map.next(range.first(), range.last(), limit);
        if (spans.isEmpty()) {
            return new Chunk(List.of(), null, end -> true);
        }
        Read read = read(
                EntityKind.NODES,
                Map.of(
                        "spans",
                        spans.stream().map(IdMap.Span::bounds).toList(),
                        "patterns",
                        patterns(EntityKind.NODES).stream()
                                .map(EntityKind::parameter)
                                .toList(),
                        "ends",
                        selection.endProperties(),
                        "limit",
                        limit),
                maxBytes);
        List<EntityKind.FoundEntity> found = read.page().rows();
        Range rest = range.after(
                read.page().cut() || found.size() == limit
                        ? found.get(found.size() - 1).number()
                        : spans.get(spans.size() - 1).last());
        return chunk(read, range::after, map.next(rest.first(), rest.last(), 1).isEmpty() ? null : rest);
    }

    private Chunk relationships(StartRange range, int limit, int maxBytes) {
        RelationshipIds.Page listed = relationshipIds.next(fence.graph(), map(EntityKind.RELATIONSHIPS), range, limit);
        List<StartRange> ids = listed.ids();
        if (ids.isEmpty()) {
            relationshipIds.read(range, 0);
            return new Chunk(List.of(), listed.rest(), end -> true);
        }
        Map<Long, StartRange> rests = new HashMap<>();
        ids.forEach(id -> rests.put(id.after(), id));
        LongFunction<StartRange> restAfter = number -> Objects.requireNonNull(rests.get(number));
        Read read = read(
                EntityKind.RELATIONSHIPS,
                Map.of("numbers", ids.stream().map(StartRange::after).toList(), "ends", selection.endProperties()),
                maxBytes);
        List<EntityKind.FoundEntity> found = read.page().rows();
        StartRange cutAt =
                read.page().cut() ? restAfter.apply(found.get(found.size() - 1).number()) : null;
        relationshipIds.read(range, cutAt == null ? ids.size() : ids.indexOf(cutAt) + 1);
        return chunk(read, restAfter, cutAt == null ? listed.rest() : cutAt);
    }

    private Read read(EntityKind kind, Map<String, Object> parameters, int maxBytes) {
        List<String> ends = selection.endProperties();
        Read read = fence.graph()
                .read(tx -> new Read(
                        tx.page(
                                query(kind),
                                parameters,
                                row -> kind.decode(row, ends),
                                EntityKind.FoundEntity::bytes,
                                maxBytes),
                        tx.value(SERVER_MILLIS).asLong(),
                        0));
        pageSize.adapt(read.page().rows().size(), read.page().bytes(), maxBytes);
        // The time is taken after the commit, so that a scan of the log that begins later has this read's bookmark.
        return new Read(read.page(), read.serverMillis(), System.nanoTime());
    }

    private Chunk chunk(Read read, LongFunction<? extends Position> restAfter, @Nullable Position rest) {
        List<Chunk.Row> rows = new ArrayList<>(read.page().rows().size());
        Origin origin = origin(read.serverMillis());
        for (EntityKind.FoundEntity one : read.page().rows()) {
            Neo4jRow row = selection.row(one.entity());
            if (row != null) {
                rows.add(new Chunk.Row(arrives(row, origin, one.bytes()), restAfter.apply(one.number())));
            }
        }
        long nanos = read.nanos();
        return new Chunk(
                rows,
                rest,
                end -> end instanceof Neo4jFeed.Neo4jBatchEnd feed ? feed.passed(nanos) : end.equals(NoFeed.POSITION));
    }

    /** Those of the rows whose entities match a pattern now. An element id is opaque, so it is sought as each kind. */
    public List<Change> readAgain(List<Change> rows) {
        List<String> ids = rows.stream()
                .map(row -> Neo4jRow.elementId(row.identity()))
                .distinct()
                .toList();
        List<Neo4jLookup.Wanted> entities = kinds.stream()
                .flatMap(kind -> ids.stream().map(id -> new Neo4jLookup.Wanted(kind, id)))
                .toList();
        return fence.graph().read(tx -> {
            Map<String, Entity> found = new HashMap<>();
            new Neo4jLookup(List.of(selection)).find(tx, entities, found, Integer.MAX_VALUE);
            Origin origin = origin(tx.value(SERVER_MILLIS).asLong());
            return ids.stream()
                    .map(id -> selection.row(found.get(id)))
                    .filter(Objects::nonNull)
                    .map(row -> arrives(row, origin, row.entity().bytes()))
                    .toList();
        });
    }

    private Change arrives(Neo4jRow row, Origin origin, int bytes) {
        return row.arrives(table, Operation.READ, selection.describe(origin, null, null, row), bytes);
    }

    public static String query(EntityKind kind) {
        return kind == EntityKind.NODES
                ? "UNWIND $spans AS span UNWIND range(span[0], span[1]) AS i MATCH (e) WHERE id(e) = i AND "
                        + kind.selected + kind.returning + " ORDER BY i LIMIT $limit"
                : "UNWIND range(0, size($numbers) - 1) AS i MATCH " + kind.path + " WHERE id(e) = $numbers[i]"
                        + kind.returning + " ORDER BY i";
    }

    private IdMap map(EntityKind kind) {
        return maps.computeIfAbsent(kind, absent -> fence.graph().read(tx -> IdMap.scan(tx, patterns(kind))));
    }

    private List<Pattern> patterns(EntityKind kind) {
        return selection.patterns().stream()
                .filter(pattern -> EntityKind.of(pattern) == kind)
                .toList();
    }

    private static Origin origin(long serverMillis) {
        return new Origin(serverMillis, null, Collections.nCopies(Neo4jEvent.SOURCE_FIELDS.size(), null));
    }
}
