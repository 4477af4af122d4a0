package io.headwater.neo4j.standin.server;

import java.util.Iterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import org.neo4j.kernel.api.exceptions.Status;

/** One call of {@code db.cdc.query}. It yields a row at a time, so that LIMIT and the fetch size stop it early. */
final class Scan extends Spliterators.AbstractSpliterator<Procedures.Row> {
    private final ChangeLog log;
    private final Cursor from;
    private final Iterator<ChangeLog.Commit> commits;
    private final Selector selector;
    private ChangeLog.Commit commit;
    private int seq;

    Scan(ChangeLog log, Cursor from, Iterator<ChangeLog.Commit> commits, Selector selector) {
        super(Long.MAX_VALUE, ORDERED);
        this.log = log;
        this.from = from;
        this.commits = commits;
        this.selector = selector;
    }

    @Override
    public boolean tryAdvance(Consumer<? super Procedures.Row> rows) {
        while (true) {
            if (commit != null && seq < commit.changes().size()) {
                int at = seq++;
                Controls.charge(1);
                Change change = commit.changes().get(at);
                if (selector.test(change, commit.metadata())) {
                    String id = new Cursor(from.database(), commit.txId(), at).id();
                    boolean diff = commit.metadata().get("captureMode").equals("DIFF");
                    rows.accept(new Procedures.Row(id, commit.txId(), at, commit.metadata(), change.event(diff)));
                    return true;
                }
            } else if (!nextCommit()) {
                return false;
            }
        }
    }

    private boolean nextCommit() {
        ChangeLog.Commit next = commits.hasNext() ? commits.next() : null;
        if (log.wasPruned(commit == null ? from : new Cursor(from.database(), commit.txId(), Cursor.WHOLE))) {
            throw new Overtaken();
        }
        if (next != null) {
            commit = next;
            seq = next.txId() == from.txId() ? (int) from.seq() + 1 : 0;
        }
        return next != null;
    }

    private static final class Overtaken extends RuntimeException implements Status.HasStatus {
        private static final long serialVersionUID = 1L;

        Overtaken() {
            super("The log was pruned while it was being scanned.");
        }

        @Override
        public Status status() {
            return Status.ChangeDataCapture.ScanFailure;
        }
    }
}
