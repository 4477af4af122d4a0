package io.headwater.cosmos.position;

import java.util.Comparator;

/**
 * A point in a feed: all up to {@code lsn} has been sent, and perhaps a part of the transaction at the next LSN.
 *
 * <p>The feed gives a transaction's items in no promised order, and the latest-version feed drops those that were
 * written again since, so a count can't tell what was sent. They are therefore sent sorted by identity, and the last
 * identity sent stands for all before it, however large the transaction is.
 *
 * @param item the last identity sent of the next transaction; empty between transactions, and before its first
 * @param versions how many changes of that identity were sent: a transaction can write one item many times
 */
public record LsnCursor(long lsn, String item, int versions) implements Comparable<LsnCursor> {
    public static final LsnCursor BEGINNING = after(0);

    private static final Comparator<LsnCursor> ORDER = Comparator.comparingLong(LsnCursor::lsn)
            .thenComparing(LsnCursor::item)
            .thenComparingInt(LsnCursor::versions);

    public static LsnCursor after(long lsn) {
        return new LsnCursor(lsn, "", 0);
    }

    public static LsnCursor inside(long transactionLsn, String item, int versions) {
        return new LsnCursor(transactionLsn - 1, item, versions);
    }

    /** Inside a transaction of which nothing has been sent, since no identity is empty. */
    public static LsnCursor opening(long transactionLsn) {
        return inside(transactionLsn, "", 1);
    }

    public boolean isInsideTransaction() {
        return versions > 0;
    }

    /** A replica that lags answers with an LSN that has been passed, and a cursor never goes back. */
    public LsnCursor advancedTo(LsnCursor next) {
        return compareTo(next) < 0 ? next : this;
    }

    @Override
    public int compareTo(LsnCursor other) {
        return ORDER.compare(this, other);
    }
}
