package io.headwater.runtime;

import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import java.util.List;

/** For the feeds of tests, which filter nothing out. */
public final class Batches {
    private Batches() {}

    /** Such a feed has read up to its last change, or is caught up if it has none. */
    public static long readUpTo(List<Event> events) {
        for (int i = events.size() - 1; i >= 0; i--) {
            if (events.get(i) instanceof Event.Write write && !write.changes().isEmpty()) {
                return write.changes().get(0).origin().commitMillis();
            }
        }
        return Batch.CAUGHT_UP;
    }
}
