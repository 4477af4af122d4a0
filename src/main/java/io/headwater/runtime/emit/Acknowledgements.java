package io.headwater.runtime.emit;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Counts a run of consecutive records until the worker has settled each: written it, on an exactly-once worker in a
 * committed transaction, or dropped it. Records of different partitions are settled in any order.
 */
public final class Acknowledgements {
    private final AtomicLong unsettled = new AtomicLong();
    private @Nullable Acknowledgements previous;

    Acknowledgements(@Nullable Acknowledgements previous) {
        this.previous = previous;
    }

    /** A record that ends a run, so that a reader of the topics can wait for all that came before it. */
    public record Barrier(Acknowledgements run, OutgoingRecord record) {
        /** Where the record was written, once it and every earlier record are settled. On the poll thread. */
        public @Nullable RecordMetadata passedAt() {
            return run.allSettled() ? record.metadata() : null;
        }
    }

    void expectOne() {
        unsettled.incrementAndGet();
    }

    /** On any thread. */
    void settleOne() {
        unsettled.decrementAndGet();
    }

    private boolean allSettled() {
        for (Acknowledgements run = this; run != null; run = run.previous) {
            if (run.unsettled.get() > 0) {
                return false;
            }
        }
        previous = null;
        return true;
    }
}
