package io.headwater.record.schema;

import io.headwater.model.value.Special;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;

/** Measures values as the database has them, without building anything. */
public final class Extent implements Visitor {
    /** Leaves room for a binary converter, and for a transform that drops a part of the record. */
    private static final int FAR = 4;

    private long bytes;
    private long values;

    static Extent of(Value value) {
        Extent extent = new Extent();
        value.walk(extent);
        return extent;
    }

    /** Their size in JSON, or less: escapes are not counted, and a number counts as one digit. */
    public long bytes() {
        return bytes;
    }

    /** Whether they could be in no record of that size, so that heap need not be spent on trying. */
    public boolean isFarOver(int maxBytes) {
        return bytes > (long) FAR * maxBytes || values > maxBytes / 2;
    }

    @Override
    public void beginObject() {
        add(1);
    }

    @Override
    public boolean field(String name) {
        bytes += name.length() + 3L;
        return true;
    }

    @Override
    public void endObject() {}

    @Override
    public void beginList() {
        add(1);
    }

    @Override
    public void endList() {}

    @Override
    public void nullValue() {
        add(4);
    }

    @Override
    public void bool(boolean value) {
        add(4);
    }

    @Override
    public void integer(long value) {
        add(1);
    }

    @Override
    public void fraction(double value) {
        add(3);
    }

    @Override
    public void number(String literal) {
        add(literal.length());
    }

    @Override
    public void text(String value) {
        add(value.length() + 2L);
    }

    @Override
    public void text(byte[] utf8, int offset, int length) {
        add(length + 2L);
    }

    @Override
    public void special(Special value) {
        value.walkJson(this);
    }

    /** A comma or a closing bracket follows each value. */
    private void add(long size) {
        bytes += size + 1;
        values++;
    }
}
