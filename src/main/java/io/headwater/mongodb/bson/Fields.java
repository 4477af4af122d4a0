package io.headwater.mongodb.bson;

import io.headwater.engine.value.Visitor;

/** Steps through a document's fields. */
public final class Fields {
    private final byte[] bytes;
    private int start;
    private int valueAt;
    private int next;

    Fields(byte[] bytes, int document) {
        this.bytes = bytes;
        this.next = document + 4;
    }

    public boolean next() {
        if (bytes[next] == 0) {
            return false;
        }
        start = next;
        valueAt = Slice.endOfName(bytes, start + 1) + 1;
        next = valueAt + Slice.size(bytes, bytes[start], valueAt);
        return true;
    }

    public String name() {
        return Names.of(bytes, start + 1, valueAt - start - 2);
    }

    /** The name as {@link ExactText}. */
    public String exactName() {
        return ExactText.of(name(), bytes, start + 1, valueAt - start - 2);
    }

    public Slice value() {
        return new Slice(bytes, bytes[start], valueAt);
    }

    void walkValue(Visitor visitor, boolean exact) {
        Walk.value(bytes, bytes[start], valueAt, visitor, exact);
    }
}
