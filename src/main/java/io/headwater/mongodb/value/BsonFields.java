package io.headwater.mongodb.value;

import io.headwater.model.value.ByteWords;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.FieldNameCache;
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
        valueAt = ByteWords.firstZero(bytes, start + 1) + 1;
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

    /** Reports the name, and tells whether the visitor wants the value. */
    boolean walkName(Visitor visitor, boolean exact) {
        return exact ? visitor.field(exactName()) : visitor.field(bytes, start + 1, valueAt - start - 2);
    }

    void walkValue(Visitor visitor, boolean exact) {
        BsonWalker.value(bytes, bytes[start], valueAt, visitor, exact);
    }
}
