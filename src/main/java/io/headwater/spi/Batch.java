package io.headwater.spi;

import java.util.List;

/**
 * What one poll of a feed gave.
 *
 * @param end where to go on from: at or after the last event, and fresh even if there was none
 * @param pause whether the feed has no more now and cannot wait on the server, so that the engine should wait instead
 * @param readUpToMillis the commit time of the last change that the feed has read, even if a filter then dropped it; or
 *     {@link #CAUGHT_UP}
 * @param midTransaction whether more changes of the last transaction may follow, also of one that began in an earlier
 *     batch or before the feed was opened
 */
public record Batch(List<Event> events, Position end, boolean pause, long readUpToMillis, boolean midTransaction) {
    /** The poll found no change, and the database has none after {@code end}. */
    public static final long CAUGHT_UP = Long.MAX_VALUE;

    /** For a batch without writes, after which the feed is caught up. */
    public Batch(List<Event> events, Position end, boolean pause) {
        this(events, end, pause, CAUGHT_UP, false);
    }

    /** How far the feed is behind the database. */
    public long lagMillis(long nowMillis) {
        return Math.max(0, nowMillis - readUpToMillis);
    }
}
