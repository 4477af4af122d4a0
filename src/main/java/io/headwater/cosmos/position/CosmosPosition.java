package io.headwater.cosmos.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.spi.Position;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A position in one container's feed, or the unread part of its snapshot. As text:
 *
 * <pre>
 * rid=q8pXAJ3xLk0= feed=latest range=-7F80:lsn=412:ts=1767139200 range=7F80-FF:lsn=97:then=pear%2Ffruit*1
 * </pre>
 *
 * @param rid the container's internal id, which is new when it is re-created
 * @param since the start time in epoch milliseconds, or 0. It goes with every request, since a merged partition's
 *     items are not in the order of time
 * @param segments several only until the split is divided; none once the container has been dropped
 */
public record CosmosPosition(String rid, FeedMode feed, long since, List<Segment> segments) implements Position {
    private static final Pattern HEAD =
            Pattern.compile("rid=(\\S+) feed=(latest|all-versions)(?: since=(\\d{1,18}))?( dropped$)?");
    private static final Pattern SEGMENT =
            Pattern.compile(" range=([0-9A-F-]+):lsn=(\\d{1,18})(?::then=([^ :]*)\\*(\\d{1,9}))?(?::until=(\\d{1,18}))?"
                    + "(?::ts=(\\d{1,18}))?");
    private static final Pattern TIME = Pattern.compile(":ts=\\d+");

    public static CosmosPosition parse(String text) {
        Matcher head = HEAD.matcher(text);
        if (!head.lookingAt()) {
            throw malformed();
        }
        List<Segment> segments = new ArrayList<>();
        Matcher next = SEGMENT.matcher(text);
        for (int at = head.end(); at < text.length(); at = next.end()) {
            if (!next.region(at, text.length()).lookingAt()) {
                throw malformed();
            }
            segments.add(segment(next));
        }
        if (segments.isEmpty() == (head.group(4) == null)) {
            throw malformed();
        }
        return new CosmosPosition(
                head.group(1),
                head.group(2).equals("latest") ? FeedMode.LATEST : FeedMode.ALL_VERSIONS,
                head.group(3) == null ? 0 : Long.parseLong(head.group(3)),
                List.copyOf(segments));
    }

    /** For a container that was gone before it was first read. No container has this rid. */
    public static CosmosPosition ofMissing(FeedMode feed, HashRange range) {
        return new CosmosPosition("none", feed, 0, List.of(Segment.after(range, 0)));
    }

    public CosmosPosition with(List<Segment> others) {
        return new CosmosPosition(rid, feed, since, others);
    }

    /** With one segment replaced by these, which may be none. */
    public CosmosPosition replacing(int index, List<Segment> replacements) {
        List<Segment> next = new ArrayList<>(segments);
        next.remove(index);
        next.addAll(index, replacements);
        return with(next);
    }

    /** With one segment moved on. There is one of these for each record, so nothing is built until it is stored. */
    public Position movedTo(int index, LsnCursor cursor, long commitSeconds) {
        return new Position() {
            @Override
            public String text() {
                return replacing(index, List.of(segments.get(index).at(cursor, commitSeconds)))
                        .text();
            }

            /** The times depend on what else was read, so another run can give the same event with others. */
            @Override
            public boolean isSameAs(Position stored) {
                return TIME.matcher(text())
                        .replaceAll("")
                        .equals(TIME.matcher(stored.text()).replaceAll(""));
            }
        };
    }

    public CosmosPosition dropped() {
        return with(List.of());
    }

    public boolean isDropped() {
        return segments.isEmpty();
    }

    /** Whether its segments are exactly this range, with no gap. */
    public boolean covers(HashRange range) {
        return range.isMadeUpOf(segments.stream().map(Segment::range).toList());
    }

    /** The LSN that all of a range has reached. A dropped container has no more changes to wait for. */
    public long leastLsn(HashRange range) {
        return segments.stream()
                .filter(segment -> segment.range().overlaps(range))
                .mapToLong(segment -> segment.cursor().lsn())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** The highest LSN of which any part of a range has been sent. */
    public long greatestLsn(HashRange range) {
        return segments.stream()
                .filter(segment -> segment.range().overlaps(range))
                .map(Segment::cursor)
                .mapToLong(cursor -> cursor.isInsideTransaction() ? cursor.lsn() + 1 : cursor.lsn())
                .max()
                .orElse(0);
    }

    @Override
    public String text() {
        StringBuilder text = new StringBuilder(96).append("rid=").append(rid);
        text.append(feed == FeedMode.LATEST ? " feed=latest" : " feed=all-versions");
        if (since != 0) {
            text.append(" since=").append(since);
        }
        for (Segment segment : segments) {
            LsnCursor cursor = segment.cursor();
            text.append(" range=").append(segment.range()).append(":lsn=").append(cursor.lsn());
            if (cursor.isInsideTransaction()) {
                text.append(":then=").append(URLEncoder.encode(cursor.item(), UTF_8));
                text.append('*').append(cursor.versions());
            }
            if (segment.until() != Segment.ENDLESS) {
                text.append(":until=").append(segment.until());
            }
            if (segment.writtenBy() != 0) {
                text.append(":ts=").append(segment.writtenBy());
            }
        }
        return text.append(isDropped() ? " dropped" : "").toString();
    }

    private static Segment segment(Matcher parts) {
        long lsn = Long.parseLong(parts.group(2));
        return new Segment(
                HashRange.parse(parts.group(1)),
                parts.group(3) == null
                        ? LsnCursor.after(lsn)
                        : new LsnCursor(
                                lsn, URLDecoder.decode(parts.group(3), UTF_8), Integer.parseInt(parts.group(4))),
                parts.group(5) == null ? Segment.ENDLESS : Long.parseLong(parts.group(5)),
                parts.group(6) == null ? 0 : Long.parseLong(parts.group(6)));
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "a Cosmos DB position has the form 'rid=<id> feed=latest range=<min>-<max>:lsn=<number>'");
    }
}
