package io.headwater.cosmos.stream;

import io.headwater.cosmos.position.LsnCursor;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

/** A change with its LSN, which all the changes of one transaction share. */
public record CosmosEvent(long lsn, Change change) {
    private static final Comparator<CosmosEvent> ORDER =
            Comparator.comparingLong(CosmosEvent::lsn).thenComparing(CosmosEvent::item);

    /**
     * Hands over what a page holds beyond a cursor, each entry with the cursor just after it. A transaction lies in
     * one page, and is sent in the order of its items' identities: see {@link LsnCursor}.
     */
    public static void forEachAfter(LsnCursor from, List<CosmosEvent> page, BiConsumer<CosmosEvent, LsnCursor> action) {
        List<CosmosEvent> sorted = new ArrayList<>(page);
        sorted.sort(ORDER);
        LsnCursor previous = LsnCursor.BEGINNING;
        for (int i = 0; i < sorted.size(); i++) {
            CosmosEvent entry = sorted.get(i);
            // The engine finds a delete whose tombstone is unsent by its position, which therefore must not depend on
            // whether later items are still in the transaction.
            boolean endsTransaction = entry.change.operation() != Operation.DELETE
                    && (i + 1 == sorted.size() || sorted.get(i + 1).lsn != entry.lsn);
            boolean resumed = from.isInsideTransaction() && entry.lsn == from.lsn() + 1;
            if (!endsTransaction || resumed) {
                String item = entry.item();
                boolean again =
                        previous.lsn() == entry.lsn - 1 && previous.item().equals(item);
                previous = LsnCursor.inside(entry.lsn, item, again ? previous.versions() + 1 : 1);
            }
            if (!resumed || previous.compareTo(from) > 0) {
                action.accept(entry, from.advancedTo(endsTransaction ? LsnCursor.after(entry.lsn) : previous));
            }
        }
    }

    /** An id can't hold a slash. */
    private String item() {
        return change.identity().parts().get(1) + "/"
                + change.identity().parts().get(0);
    }
}
