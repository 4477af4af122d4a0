package io.headwater.model.value;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Passes a walk on with its names and scalars replaced. */
public final class MappingVisitor extends BoxingVisitor {
    private final Visitor out;
    private final UnaryOperator<String> names;
    private final UnaryOperator<Object> scalars;

    private MappingVisitor(Visitor out, UnaryOperator<String> names, UnaryOperator<Object> scalars) {
        this.out = out;
        this.names = names;
        this.scalars = scalars;
    }

    /** The scalars are the nodes of a {@link Tree}, other than null. */
    public static Value map(Value value, UnaryOperator<String> names, UnaryOperator<Object> scalars) {
        return out -> value.walk(new MappingVisitor(out, names, scalars));
    }

    @Override
    protected void scalar(@Nullable Object value) {
        Tree.walk(value == null ? null : scalars.apply(value), out);
    }

    @Override
    public boolean field(String name) {
        return out.field(names.apply(name));
    }

    @Override
    public void beginObject() {
        out.beginObject();
    }

    @Override
    public void endObject() {
        out.endObject();
    }

    @Override
    public void beginList() {
        out.beginList();
    }

    @Override
    public void endList() {
        out.endList();
    }

    @Override
    public boolean isExact() {
        return out.isExact();
    }
}
