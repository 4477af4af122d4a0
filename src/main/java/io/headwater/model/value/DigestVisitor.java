package io.headwater.model.value;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Hashes a value. The order of an object's fields does not count, since a database need not keep it. */
final class DigestVisitor implements Visitor {
    /** For each open object or list: the hash of its parts so far, and of the name or index that comes next. */
    private long[] sums = new long[8];

    private long[] labels = new long[8];
    private int depth;

    static long digest(Value value) {
        DigestVisitor visitor = new DigestVisitor();
        value.walk(visitor);
        return visitor.sums[0];
    }

    private void add(long hash) {
        sums[depth] += Hash.add(Hash.add(0, labels[depth]++), hash);
    }

    private void open() {
        if (++depth == sums.length) {
            sums = Arrays.copyOf(sums, 2 * depth);
            labels = Arrays.copyOf(labels, 2 * depth);
        }
        sums[depth] = 0;
        labels[depth] = 0;
    }

    private void add(char type, long bits) {
        add(Hash.add(Hash.add(0, type), bits));
    }

    @Override
    public void beginObject() {
        open();
    }

    @Override
    public boolean field(String name) {
        labels[depth] = Hash.add(0, name);
        return true;
    }

    @Override
    public void endObject() {
        add('o', sums[depth--]);
    }

    @Override
    public void beginList() {
        open();
    }

    @Override
    public void endList() {
        add('l', sums[depth--]);
    }

    @Override
    public void nullValue() {
        add('0', 0);
    }

    @Override
    public void bool(boolean value) {
        add('b', value ? 1 : 0);
    }

    @Override
    public void integer(long value) {
        add('i', value);
    }

    @Override
    public void int64(long value) {
        add('I', value);
    }

    @Override
    public void fraction(double value) {
        add('f', Double.doubleToLongBits(value));
    }

    @Override
    public void number(String literal) {
        add('n', Hash.add(0, literal));
    }

    @Override
    public void text(String value) {
        byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
        text(utf8, 0, utf8.length);
    }

    @Override
    public void text(byte[] utf8, int offset, int length) {
        add('t', Hash.add(0, utf8, offset, length));
    }

    @Override
    public void special(Special value) {
        open();
        labels[depth] = Hash.add(0, value.kind().name());
        value.walkJson(this);
        add('s', sums[depth--]);
    }
}
