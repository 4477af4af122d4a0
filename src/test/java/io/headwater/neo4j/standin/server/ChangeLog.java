package io.headwater.neo4j.standin.server;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.exceptions.Status;

/** The retained commits, in the order of their transaction ids. */
final class ChangeLog implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Its {@code offset} is the number of changes that were written before it. */
    record Commit(long txId, long time, long offset, Map<String, Object> metadata, List<Change> changes)
            implements Serializable {}

    private final NavigableMap<Long, Commit> commits = new ConcurrentSkipListMap<>();
    /** For each commit in flight, a transaction id that is lower than the one it will get. */
    private final List<Long> floors = new ArrayList<>();

    private UUID database = UUID.randomUUID();
    private String mode = "FULL";
    private long newest;
    private long written;
    private volatile long prunedThrough;
    private long retentionMillis = Long.MAX_VALUE;

    synchronized long begin() {
        floors.add(newest);
        return newest;
    }

    synchronized long reserve(int changes) {
        written += changes;
        return written - changes;
    }

    synchronized void add(Commit commit) {
        newest = Math.max(newest, commit.txId);
        if (!mode.equals("OFF") && !commit.changes.isEmpty()) {
            commits.put(commit.txId, commit);
        }
        while (!commits.isEmpty() && commit.time - commits.firstEntry().getValue().time > retentionMillis) {
            pruneThrough(commits.firstKey());
        }
    }

    synchronized void end(Long floor) {
        floors.remove(floor);
        notifyAll();
    }

    /** The newest transaction id, once no earlier one is in flight: listeners hear of commits out of order. */
    synchronized long settled() throws InterruptedException {
        long candidate = newest;
        while (floors.stream().anyMatch(floor -> floor < candidate)) {
            wait();
        }
        return candidate;
    }

    synchronized String mode() {
        return mode;
    }

    /** Switching off, however briefly, invalidates every identifier. */
    synchronized void mode(String newMode) {
        if (mode.equals("OFF")) {
            database = UUID.randomUUID();
            pruneThrough(newest);
        }
        mode = newMode;
    }

    synchronized void retain(long millis) {
        retentionMillis = millis;
    }

    synchronized void pruneThrough(long txId) {
        prunedThrough = Math.max(prunedThrough, txId);
        commits.headMap(txId, true).clear();
    }

    synchronized Cursor earliest() throws ProcedureException {
        return after(prunedThrough);
    }

    synchronized Cursor after(long txId) throws ProcedureException {
        if (mode.equals("OFF")) {
            throw new ProcedureFailure(
                    Status.ChangeDataCapture.Disabled,
                    "Change Data Capture is not currently enabled for this database");
        }
        return new Cursor(database, txId, Cursor.WHOLE);
    }

    /** The commits that hold the changes after {@code from}, up to {@code last}. */
    synchronized Collection<Commit> between(Cursor from, Cursor last) throws ProcedureException {
        boolean whole = from.seq() == Cursor.WHOLE;
        if (!from.database().equals(database)) {
            throw invalid("does not belong to this database");
        } else if (from.txId() > last.txId()) {
            throw new ProcedureFailure(
                    Status.ChangeDataCapture.FutureIdentifier, "The change identifier points to a future transaction.");
        } else if (wasPruned(from)) {
            throw invalid("points to a transaction that is no longer in the log");
        }
        Commit own = commits.get(from.txId());
        if (!whole && (own == null || from.seq() < 0 || from.seq() >= own.changes.size())) {
            throw invalid("points to no change");
        }
        // The server finds a position by parsing its log file from the start, through the whole of its transaction.
        Map.Entry<Long, Commit> found = commits.floorEntry(from.txId());
        if (found != null) {
            Controls.charge(found.getValue().offset
                    + found.getValue().changes.size()
                    - commits.firstEntry().getValue().offset);
        }
        return commits.subMap(from.txId(), !whole, last.txId(), true).values();
    }

    /** Whether the log lacks something that a reader at this cursor needs. */
    boolean wasPruned(Cursor at) {
        return at.seq() == Cursor.WHOLE ? at.txId() < prunedThrough : at.txId() <= prunedThrough;
    }

    private static ProcedureException invalid(String why) {
        return new ProcedureFailure(Status.ChangeDataCapture.InvalidIdentifier, "The change identifier %s.", why);
    }
}
