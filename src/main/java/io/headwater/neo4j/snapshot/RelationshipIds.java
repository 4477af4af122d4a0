package io.headwater.neo4j.snapshot;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.pattern.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lists the ids of a range's next relationships by expanding its start nodes. A node can only be expanded whole, so all
 * its ids are listed at once and kept. A relationship that is created later is brought by the feed.
 */
final class RelationshipIds {
    private static final int ROWS_AT_ONCE = 16_384;

    /** Relationships, each as what is left of the range after it; and what is left after them all, or null. */
    record Page(List<StartRange> ids, @Nullable StartRange rest) {}

    /** The relationships that are yet to be read: those {@code offered} in a page, and then the {@code later} ones. */
    private record Listing(
            List<StartRange> offered,
            SortedIds later,
            @Nullable StartRange rest) {
        boolean endsAfter(int count) {
            return count == offered.size() && later.isEmpty();
        }
    }

    private final List<Pattern> patterns;
    /** By the range that their next relationship begins. Each range of a plan has one at most. */
    private final Map<StartRange, Listing> kept = new ConcurrentHashMap<>();

    RelationshipIds(List<Pattern> patterns) {
        this.patterns = patterns;
    }

    /** It has no ORDER BY, for which the server would hold all of a node's relationships in its memory. */
    static String query(List<Pattern> patterns) {
        return """
                UNWIND $spans AS span UNWIND range(span[0], span[1]) AS i MATCH (a) WHERE id(a) = i
                MATCH (a)-[e%s]->(b) WHERE (i > $node OR id(e) > $after) AND $least <= id(e) <= $greatest AND %s
                RETURN i, id(e)
                """.formatted(EntityKind.types(patterns), EntityKind.RELATIONSHIPS.selected);
    }

    void clear() {
        kept.clear();
    }

    /** Up to {@code count} ids. Tell {@link #read} how many of them were read. */
    Page next(Neo4jConnection connection, IdMap starts, StartRange range, int count) {
        Listing listing = kept.get(range);
        if (listing == null) {
            listing = list(connection, starts, range);
            kept.put(range, listing);
        }
        List<StartRange> offered = listing.offered;
        while (offered.size() < count && !listing.later.isEmpty()) {
            SortedIds.IdPair pair = listing.later.removeFirst();
            offered.add(range.after(pair.node(), pair.relationship()));
        }
        List<StartRange> ids = List.copyOf(offered.subList(0, Math.min(count, offered.size())));
        return new Page(ids, listing.endsAfter(ids.size()) ? listing.rest : ids.get(ids.size() - 1));
    }

    void read(StartRange range, int count) {
        Listing listing = kept.remove(range);
        if (listing != null && !listing.endsAfter(count)) {
            StartRange rest = listing.offered.get(count - 1);
            listing.offered.subList(0, count).clear();
            kept.put(rest, listing);
        }
    }

    private Listing list(Neo4jConnection connection, IdMap starts, StartRange range) {
        List<IdMap.Span> spans = starts.next(range.node(), range.lastNode(), ROWS_AT_ONCE);
        SortedIds found = new SortedIds();
        if (spans.isEmpty()) {
            return new Listing(new ArrayList<>(), found, null);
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
                range.greatestId());
        connection.read(tx -> {
            tx.each(
                    query(patterns),
                    parameters,
                    row -> found.add(row.get(0).asLong(), row.get(1).asLong()));
            return found;
        });
        StartRange rest = range.after(spans.get(spans.size() - 1).last() + 1, -1);
        return new Listing(
                new ArrayList<>(),
                found,
                starts.next(rest.node(), rest.lastNode(), 1).isEmpty() ? null : rest);
    }
}
