package io.headwater.runtime.emit;

import io.headwater.model.Change;
import io.headwater.offset.SplitOffset;
import io.headwater.record.layout.Message;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An entry of a split's queue. Changes wait there as the driver's data, which is far smaller than their records. */
sealed interface QueueEntry {
    default List<Change> changes() {
        return List.of();
    }

    /**
     * An event of the feed. It has either changes or other records, such as a status record.
     *
     * @param before the split's offset in front of it, which says how many of its records an earlier run sent
     */
    record OfEvent(
            List<Change> changes,
            Supplier<List<Message>> others,
            SplitOffset before,
            SplitOffset after,
            OutgoingRecord.Role role)
            implements QueueEntry {
        int sentEarlier() {
            SplitOffset.Partial partial = before.partial();
            return partial != null && after.position().isSameAs(partial.event()) ? partial.sent() : 0;
        }
    }

    /** A row of a snapshot. */
    record OfRow(Change row, int mark, Supplier<SplitOffset> after) implements QueueEntry {
        @Override
        public List<Change> changes() {
            return List.of(row);
        }
    }

    /** A repair that may turn out to be needless. That is decided once, when its turn comes. */
    final class OfRepair implements QueueEntry {
        final SplitOffset offset;
        private @Nullable Supplier<@Nullable Repair> undecided;
        private @Nullable Repair repair;

        OfRepair(Supplier<@Nullable Repair> decision, SplitOffset offset) {
            this.undecided = decision;
            this.offset = offset;
        }

        @Nullable
        Repair decide() {
            if (undecided != null) {
                repair = undecided.get();
                undecided = null;
            }
            return repair;
        }

        @Override
        public List<Change> changes() {
            return repair == null ? List.of() : List.of(repair.change());
        }
    }

    record OfStatus(Message status, SplitOffset offset, OutgoingRecord.Role role) implements QueueEntry {}

    /** Runs once all that is in front of it has been emitted. */
    record Action(Runnable action) implements QueueEntry {}
}
