package io.headwater.model;

import io.headwater.model.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one row.
 *
 * @param identityFields the part of the row that identifies it; a delete's {@code before} where there is no old state
 * @param before the whole old state, if the database has it
 * @param after the whole new state. Null for a delete. For an update it may be null beside a delta, or if the row
 *     was gone before it could be read and no delete will be sent
 * @param delta given for an update under {@code updates=changes} or {@code both}, unless the row was replaced whole
 * @param bytes roughly the size of the driver's data, which bounds memory
 */
public record Change(
        Table table,
        Operation operation,
        Identity identity,
        Value identityFields,
        @Nullable Value before,
        @Nullable Value after,
        @Nullable Delta delta,
        Origin origin,
        int bytes) {
    /** The delete of the row as it was before this change. */
    public Change asDelete() {
        return new Change(table, Operation.DELETE, identity, identityFields, before, null, null, origin, bytes);
    }

    public Change inOrder(TransactionOrder order) {
        return new Change(
                table, operation, identity, identityFields, before, after, delta, origin.inOrder(order), bytes);
    }

    public Change withoutDelta() {
        return new Change(table, operation, identity, identityFields, before, after, null, origin, bytes);
    }

    public Change as(Operation other) {
        return new Change(table, other, identity, identityFields, before, after, delta, origin, bytes);
    }
}
