package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** A visitor that takes every scalar as one of the objects that {@link Tree} describes. */
public abstract class BoxingVisitor implements Visitor {
    protected abstract void scalar(@Nullable Object value);

    @Override
    public final void nullValue() {
        scalar(null);
    }

    @Override
    public final void bool(boolean value) {
        scalar(value);
    }

    @Override
    public final void integer(long value) {
        scalar(value);
    }

    @Override
    public final void fraction(double value) {
        scalar(value);
    }

    @Override
    public final void number(String literal) {
        scalar(new Tree.Literal(literal));
    }

    @Override
    public final void text(String value) {
        scalar(ExactText.isValid(value) ? value : new Tree.BrokenText(value));
    }

    @Override
    public final void text(byte[] utf8, int offset, int length) {
        scalar(new String(utf8, offset, length, UTF_8));
    }

    @Override
    public final void special(Special value) {
        scalar(value);
    }
}
