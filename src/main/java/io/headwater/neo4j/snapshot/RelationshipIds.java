package io.headwater.neo4j.snapshot;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.pattern.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the ids of a range's next relationships by expanding its start nodes. A node can only be expanded whole, so many
 * chunks' worth of ids are listed at once and kept. A relationship that is created later is brought by the feed.
 */
final class RelationshipIds {
    private static final int ROWS_AT_ONCE = 16_384;
    private static final int LEAST_KEPT = 65_536;

    /** Relationships, each as what is left of the range after it; and what is left after them all, or null. */
    record Page(List<StartRange> ids, @Nullable StartRange rest) {}

    /** Pairs of a start node's id and a relationship's, in order, of which those before {@code next} were given out. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and boxed ids would take several times the memory.
    private record Listing(long[] pairs, int next, @Nullable StartRange rest) {}

    private final List<Pattern> patterns;
    /** By the range that their next pair begins. Each range of a plan has one at most. */
    private final Map<StartRange, Listing> kept = new ConcurrentHashMap<>();

    RelationshipIds(List<Pattern> patterns) {
        this.patterns = patterns;
    }

    static String query(List<Pattern> patterns) {
        return """
                UNWIND $spans AS span UNWIND range(span[0], span[1]) AS i MATCH (a) WHERE id(a) = i
                MATCH (a)-[e%s]->(b) WHERE (i > $node OR id(e) > $after) AND $least <= id(e) <= $greatest AND %s
                RETURN i, id(e) AS number ORDER BY i, number LIMIT $limit
                """.formatted(EntityKind.types(patterns), EntityKind.RELATIONSHIPS.selected);
    }

    void clear() {
        kept.clear();
    }

    /** Up to {@code count} ids. Tell {@link #read} how many of them were read. */
    Page next(Neo4jConnection connection, IdMap starts, StartRange range, int count, int maxBytes) {
        Listing listing = kept.get(range);
        if (listing == null) {
            listing = list(connection, starts, range, Math.max(LEAST_KEPT, maxBytes / Long.BYTES));
            kept.put(range, listing);
        }
        List<StartRange> ids = new ArrayList<>();
        int at = listing.next;
        for (; at < listing.pairs.length && ids.size() < count; at += 2) {
            ids.add(range.after(listing.pairs[at], listing.pairs[at + 1]));
        }
        return new Page(ids, at == listing.pairs.length ? listing.rest : ids.get(ids.size() - 1));
    }

    void read(StartRange range, int count) {
        Listing listing = kept.remove(range);
        int next = listing == null ? 0 : listing.next + 2 * count;
        if (listing != null && next < listing.pairs.length) {
            kept.put(
                    range.after(listing.pairs[next - 2], listing.pairs[next - 1]),
                    new Listing(listing.pairs, next, listing.rest));
        }
    }

    private Listing list(Neo4jConnection connection, IdMap starts, StartRange range, int limit) {
        List<IdMap.Span> spans = starts.next(range.node(), range.lastNode(), ROWS_AT_ONCE);
        if (spans.isEmpty()) {
            return new Listing(new long[0], 0, null);
        }
        Map<String, Object> parameters = Map.of(
                "spans",
                spans.stream().map(IdMap.Span::bounds).toList(),
                "patterns",
                patterns.stream().map(EntityKind::parameter).toList(),
                "node",
                range.node(),
                "after",
                range.after(),
                "least",
                range.leastId(),
                "greatest",
                range.greatestId(),
                "limit",
                limit);
        long[] pairs = connection.read(tx -> {
            LongStream.Builder found = LongStream.builder();
            tx.each(
                    query(patterns),
                    parameters,
                    row -> found.add(row.get(0).asLong()).add(row.get(1).asLong()));
            return found.build().toArray();
        });
        StartRange rest = pairs.length == 2 * limit
                ? range.after(pairs[pairs.length - 2], pairs[pairs.length - 1])
                : range.after(spans.get(spans.size() - 1).last() + 1, -1);
        return new Listing(
                pairs, 0, starts.next(rest.node(), rest.lastNode(), 1).isEmpty() ? null : rest);
    }
}
