package io.headwater.record.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Visitor;
import org.jspecify.annotations.Nullable;

/** Passes on what the rules allow of one value, during its walk. The next visitor must not skip fields. */
final class FilteringVisitor implements Visitor {
    private static final class Frame {
        final @Nullable Frame outer;
        final FilterNode node;
        final boolean list;
        int index;

        Frame(@Nullable Frame outer, FilterNode node, boolean list) {
            this.outer = outer;
            this.node = node;
            this.list = list;
        }
    }

    private final Visitor out;
    private @Nullable Frame level;
    private FilterNode next;
    /** Held back until the value shows whether it is sent. */
    private @Nullable String name;
    /** How deep the walk is inside a hidden list item, which unlike a field cannot be skipped. */
    private int muted;

    FilteringVisitor(FilterNode start, Visitor out) {
        this.next = start;
        this.out = out;
    }

    @Override
    public boolean field(String name) {
        if (muted > 0) {
            return false;
        }
        next = requireNonNull(level).node.field(name);
        this.name = next.isHidden() ? null : name;
        return !next.isHidden();
    }

    @Override
    public void beginObject() {
        if (begin(false)) {
            out.beginObject();
        }
    }

    @Override
    public void endObject() {
        if (end()) {
            out.endObject();
        }
    }

    @Override
    public void beginList() {
        if (begin(true)) {
            out.beginList();
        }
    }

    @Override
    public void endList() {
        if (end()) {
            out.endList();
        }
    }

    @Override
    public void nullValue() {
        if (sendsScalar()) {
            out.nullValue();
        }
    }

    @Override
    public void bool(boolean value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.bool(value);
        }
    }

    @Override
    public void integer(long value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.integer(value);
        }
    }

    @Override
    public void int64(long value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.int64(value);
        }
    }

    @Override
    public void fraction(double value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.fraction(value);
        }
    }

    @Override
    public void number(String literal) {
        if (sendsScalar() && (next.mask() == null || masked(new Tree.Literal(literal)))) {
            out.number(literal);
        }
    }

    @Override
    public void text(String value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.text(value);
        }
    }

    @Override
    public void text(byte[] utf8, int offset, int length) {
        if (sendsScalar() && (next.mask() == null || masked(new String(utf8, offset, length, UTF_8)))) {
            out.text(utf8, offset, length);
        }
    }

    @Override
    public void special(Special value) {
        if (sendsScalar() && (next.mask() == null || masked(value))) {
            out.special(value);
        }
    }

    private boolean masked(Object scalar) {
        out.text(requireNonNull(next.mask()).of(scalar));
        return false;
    }

    /** What is left out of a list becomes null, so that the indexes in {@code changes} stay true. */
    private boolean sendsScalar() {
        if (muted > 0) {
            return false;
        }
        advance();
        if (next.isIncluded()) {
            sendName();
        } else if (name == null) {
            out.nullValue();
        }
        name = null;
        return next.isIncluded();
    }

    private boolean begin(boolean list) {
        if (muted == 0) {
            advance();
            if (!next.isHidden()) {
                sendName();
                level = new Frame(level, next, list);
                return true;
            }
            out.nullValue();
        }
        muted++;
        return false;
    }

    private boolean end() {
        if (muted > 0) {
            muted--;
            return false;
        }
        level = requireNonNull(level).outer;
        return true;
    }

    private void advance() {
        if (level != null && level.list) {
            next = level.node.item(level.index++);
        }
    }

    private void sendName() {
        if (name != null) {
            out.field(name);
            name = null;
        }
    }
}
