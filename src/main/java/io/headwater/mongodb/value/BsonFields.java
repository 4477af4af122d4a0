package io.headwater.mongodb.value;

import io.headwater.model.value.ExactText;
import io.headwater.model.value.Visitor;

/** Steps through a document's fields. */
public final class BsonFields {
    private final byte[] bytes;
    private int start;
    private int valueAt;
    private int next;

    BsonFields(byte[] bytes, int document) {
        this.bytes = bytes;
        this.next = document + 4;
    }

    public boolean next() {
        if (bytes[next] == 0) {
            return false;
        }
        start = next;
        valueAt = BsonSlice.endOfName(bytes, start + 1) + 1;
        next = valueAt + BsonSlice.size(bytes, bytes[start], valueAt);
        return true;
    }

    public String name() {
        return FieldNameCache.of(bytes, start + 1, valueAt - start - 2);
    }

    /** The name as {@link ExactText}. */
    public String exactName() {
        return ExactText.of(name(), bytes, start + 1, valueAt - start - 2);
    }

    public BsonSlice value() {
        return new BsonSlice(bytes, bytes[start], valueAt);
    }

    void walkValue(Visitor visitor, boolean exact) {
        BsonWalker.value(bytes, bytes[start], valueAt, visitor, exact);
    }
}
