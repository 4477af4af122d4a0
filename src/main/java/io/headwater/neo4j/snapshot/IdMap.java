package io.headwater.neo4j.snapshot;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.pattern.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Where a table's nodes, or the start nodes of its relationships, lie among the store's ids. Cypher can seek an id but not a range of them, and
 * ids can be very sparse, so one scan notes the occupied stretches and each chunk then seeks only inside those.
 *
 * <p>An entity that enters the table after the scan is not on the map. The feed brings it whole.
 */
public final class IdMap {
    private static final long BLOCK = 4096;
    private static final int MOST_SPANS = 8192;
    private static final long MOST_SEEKS = 65_536;

    /** The ids from {@code first} to {@code last}, both included, which give the table about {@code rows}. */
    public record Span(long first, long last, long rows) {
        List<Long> bounds() {
            return List.of(first, last);
        }

        private Span and(Span other) {
            return new Span(Math.min(first, other.first), Math.max(last, other.last), rows + other.rows);
        }
    }

    private final NavigableMap<Long, Span> byBlock = new TreeMap<>();

    /** The ids in a block. It doubles whenever the map grows too large, which bounds the memory. */
    private long block = BLOCK;

    static IdMap scan(Neo4jConnection.ReadTransaction tx, List<Pattern> patterns) {
        IdMap map = new IdMap();
        for (Pattern pattern : patterns) {
            tx.each(
                    EntityKind.scan(pattern) + " WITH id(" + (pattern instanceof Pattern.Hop ? "a" : "e")
                            + ") AS i RETURN min(i), max(i), count(*), i / " + BLOCK,
                    Map.of("patterns", List.of(EntityKind.parameter(pattern))),
                    row -> map.add(new Span(
                            row.get(0).asLong(), row.get(1).asLong(), row.get(2).asLong())));
        }
        return map;
    }

    public void add(Span span) {
        byBlock.merge(span.first / block, span, Span::and);
        while (byBlock.size() > MOST_SPANS) {
            List<Span> spans = List.copyOf(byBlock.values());
            byBlock.clear();
            block *= 2;
            spans.forEach(narrow -> byBlock.merge(narrow.first / block, narrow, Span::and));
        }
    }

    public long rows() {
        return byBlock.values().stream().mapToLong(Span::rows).sum();
    }

    /** Where each of at most {@code parts} ranges starts, so that they hold about as many rows. The first is 0. */
    public List<Long> starts(int parts) {
        List<Long> starts = new ArrayList<>(List.of(0L));
        long share = rows() / parts + 1;
        long passed = 0;
        for (Span span : byBlock.values()) {
            if (passed >= share * starts.size()) {
                starts.add(span.first);
            }
            passed += span.rows;
        }
        return starts;
    }

    /** The next ids to seek from {@code first} on, up to {@code last}: enough for about {@code rows}, if there are. */
    public List<Span> next(long first, long last, int rows) {
        List<Span> spans = new ArrayList<>();
        long wanted = rows;
        long seeks = 0;
        for (Span span : byBlock.tailMap(first / block, true).values()) {
            if (span.first > last || wanted <= 0 || seeks >= MOST_SEEKS) {
                break;
            }
            long from = Math.max(first, span.first);
            long width = span.last - span.first + 1;
            long enough = (wanted * width + span.rows - 1) / span.rows;
            long ids = Math.min(Math.min(last, span.last) - from + 1, enough);
            if (ids > 0) {
                long expected = ids == enough ? wanted : ids * span.rows / width;
                spans.add(new Span(from, from + ids - 1, expected));
                wanted -= expected;
                seeks += ids;
            }
        }
        return spans;
    }
}
