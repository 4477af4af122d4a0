package io.headwater.runtime.emit;

import io.headwater.model.SourceException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code transaction.boundary=connector}, finds the last record of each poll after which no database transaction
 * is open. Kafka's transaction may end there, and holds all that came before: many small transactions, snapshot rows,
 * repairs and status records.
 */
public final class CommitPoints {
    private final boolean enabled;

    /** The queues that have emitted a BEGIN in this run, and not yet its END. */
    private final Set<SplitQueue> open = new HashSet<>();

    private @Nullable OutgoingRecord beforeOpen;

    public CommitPoints(boolean enabled) {
        this.enabled = enabled;
    }

    /** @param emitted this poll's records so far */
    void begin(SplitQueue queue, List<OutgoingRecord> emitted) {
        if (enabled) {
            beforeOpen = last(emitted);
            open.add(queue);
        }
    }

    void end(SplitQueue queue) {
        open.remove(queue);
    }

    boolean isOpen(SplitQueue queue) {
        return anyOpen() && open.contains(queue);
    }

    /** While this holds, no record may wait for a commit. */
    boolean anyOpen() {
        return !open.isEmpty();
    }

    /** Throws unless a split can start over without leaving a part of a transaction to be committed. */
    void requireClosed(SplitQueue queue) {
        if (isOpen(queue)) {
            throw SourceException.fatal("The position was lost inside a transaction, whose rows so far must not be"
                    + " committed. Restart the task, which discards them and takes a new snapshot.");
        }
    }

    /** Called with all of a poll's records. */
    void mark(List<OutgoingRecord> emitted) {
        OutgoingRecord point = enabled ? last(emitted) : null;
        beforeOpen = null;
        if (point != null) {
            point.markCommitPoint();
        }
    }

    private @Nullable OutgoingRecord last(List<OutgoingRecord> emitted) {
        return anyOpen() || emitted.isEmpty() ? beforeOpen : emitted.get(emitted.size() - 1);
    }
}
