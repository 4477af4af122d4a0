package io.headwater.neo4j.snapshot;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** Sorts any number of relationships in a bounded heap: full runs go to temporary files, and are merged as they are read. */
final class SortedIds {
    private static final int RUN = 65_536;

    record IdPair(long node, long relationship) {}

    private static final Comparator<IdPair> ORDER =
            Comparator.comparingLong(IdPair::node).thenComparingLong(IdPair::relationship);

    private final Queue<LongBuffer> runs = new PriorityQueue<>(Comparator.comparing(SortedIds::first, ORDER));
    private List<IdPair> unsorted = new ArrayList<>();

    void add(long node, long relationship) {
        unsorted.add(new IdPair(node, relationship));
        if (unsorted.size() == RUN) {
            endRun(MappedLongs.allocate(2 * RUN));
        }
    }

    boolean isEmpty() {
        return runs.isEmpty() && unsorted.isEmpty();
    }

    IdPair removeFirst() {
        if (!unsorted.isEmpty()) {
            endRun(LongBuffer.allocate(2 * unsorted.size()));
        }
        LongBuffer run = runs.remove();
        IdPair first = new IdPair(run.get(), run.get());
        if (run.hasRemaining()) {
            runs.add(run);
        }
        return first;
    }

    private void endRun(LongBuffer run) {
        unsorted.sort(ORDER);
        unsorted.forEach(pair -> run.put(pair.node).put(pair.relationship));
        unsorted = new ArrayList<>();
        runs.add(run.flip());
    }

    private static IdPair first(LongBuffer run) {
        return new IdPair(run.get(run.position()), run.get(run.position() + 1));
    }
}
