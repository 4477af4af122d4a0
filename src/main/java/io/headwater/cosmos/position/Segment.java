package io.headwater.cosmos.position;

import java.util.List;

/**
 * How far one range of keys has been read.
 *
 * @param until the last LSN that a snapshot reads; {@link #ENDLESS} for a stream
 * @param writtenBy an epoch second by which all up to the cursor had been written, or 0 if none is known. It tells this
 *     container's log from that of its restored successor, which has the same rid
 */
public record Segment(HashRange range, LsnCursor cursor, long until, long writtenBy) {
    public static final long ENDLESS = Long.MAX_VALUE;

    public Segment(HashRange range, LsnCursor cursor, long until) {
        this(range, cursor, until, 0);
    }

    public static Segment after(HashRange range, long lsn) {
        return new Segment(range, LsnCursor.after(lsn), ENDLESS);
    }

    public Segment at(LsnCursor next) {
        return at(next, 0);
    }

    /** Moved past changes of which the last was committed in this epoch second. */
    public Segment at(LsnCursor next, long commitSeconds) {
        return new Segment(range, next, until, Math.max(writtenBy, commitSeconds));
    }

    /** After a partition splits, each child goes on from its parent's LSN. */
    public List<Segment> dividedInto(List<HashRange> parts) {
        return parts.stream()
                .map(part -> new Segment(part, cursor, until, writtenBy))
                .toList();
    }
}
