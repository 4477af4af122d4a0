package io.headwater.model;

/** A row's place among the rows of its transaction, and among those of its table in it. Both count from 1. */
public record TransactionOrder(long total, long inTable) {
    public TransactionOrder next() {
        return new TransactionOrder(total + 1, inTable + 1);
    }
}
