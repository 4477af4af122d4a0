package io.headwater.neo4j.snapshot;

import io.headwater.spi.Position;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A snapshot's range of relationships, in the order of their start nodes' ids and then their own. Their own ids can't
 * be walked: in block format they are spread over 2^60 numbers.
 *
 * <p>Its text is like {@code starts 17 4095 after 230}: the start nodes from 17 to 4095, but of node 17 only the
 * relationships above 230. A range that was stored as {@code relationships 100 200} is all start nodes, and only the
 * relationships with those ids; what is left of it ends in {@code ids 100 200}.
 */
public record StartRange(long node, long lastNode, long after, long leastId, long greatestId) implements Position {
    private static final Pattern TEXT = Pattern.compile("starts (\\d+) (\\d+) after (-1|\\d+)(?: ids (\\d+) (\\d+))?");
    private static final Pattern BY_ID = Pattern.compile("relationships (\\d+) (\\d+)");

    static StartRange of(long firstNode, long lastNode) {
        return new StartRange(firstNode, lastNode, -1, 0, Long.MAX_VALUE);
    }

    public static Optional<StartRange> parse(String text) {
        Matcher byId = BY_ID.matcher(text);
        if (byId.matches()) {
            return Optional.of(new StartRange(
                    0, Long.MAX_VALUE - 1, -1, Long.parseLong(byId.group(1)), Long.parseLong(byId.group(2))));
        }
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        boolean all = parts.group(4) == null;
        return Optional.of(new StartRange(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                all ? 0 : Long.parseLong(parts.group(4)),
                all ? Long.MAX_VALUE : Long.parseLong(parts.group(5))));
    }

    /** What is left after one relationship of a node, or from that node on if it is -1. */
    StartRange after(long start, long relationship) {
        return new StartRange(start, lastNode, relationship, leastId, greatestId);
    }

    @Override
    public String text() {
        return "starts " + node + " " + lastNode + " after " + after
                + (leastId == 0 && greatestId == Long.MAX_VALUE ? "" : " ids " + leastId + " " + greatestId);
    }
}
