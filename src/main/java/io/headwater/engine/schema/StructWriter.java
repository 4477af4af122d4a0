package io.headwater.engine.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.schema.FieldType.Basic;
import io.headwater.engine.value.Boxing;
import io.headwater.engine.value.JsonText;
import io.headwater.engine.value.Tree;
import io.headwater.engine.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Builds a row's Struct during the one walk of the driver's data. Only a part whose column depends on its content, or
 * that becomes JSON text, is held as a {@link Tree} first.
 */
final class StructWriter extends Boxing {
    /** Ends a walk that needs a larger schema or a look at the whole row, or that took a list for what it was not. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // It has no trace and no state.
    static final Misfit MISFIT = new Misfit();

    static final class Misfit extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Misfit() {
            super(null, null, false, false);
        }
    }

    /** An open object or list, and the column that it is, or is inside. */
    private record Level(
            @Nullable Level outer,
            @Nullable Column column,
            @Nullable Filling object,
            @Nullable List<@Nullable Object> list,
            FieldType item) {}

    final Learner learner;
    /** At least the size in JSON of what has been built. */
    long bytes;

    long heapBytes;
    long conflicts;

    private final Shape root;
    private final JsonText json;
    private final int maxBytes;
    /** At most the size in JSON of the row, as far as it has been walked. */
    private long rowBytes;
    /** The bytes of field names in the row's lists: in all, and in those that are {@link Column#bounded}. */
    private long listNameBytes;

    private long boundedNameBytes;
    private @Nullable Level level;
    private Tree.@Nullable Builder aside;
    private @Nullable Struct result;

    StructWriter(Shape root, Learner learner, JsonText json, int maxBytes) {
        this.maxBytes = maxBytes;
        this.root = root;
        this.learner = learner;
        this.json = json;
    }

    Struct write(Value row) {
        rowBytes = 0;
        listNameBytes = 0;
        boundedNameBytes = 0;
        row.walk(this);
        return requireNonNull(result);
    }

    void count(Shape.Layout struct) {
        bytes += struct.emptyBytes();
        heapBytes += HeapSizes.ofEmptyStruct(struct.fields().length);
    }

    /** Ends the walk as soon as the row may have {@link SparseLists}, which take far more heap than the row itself. */
    private void countListItem(Shape shape, Column outermost) {
        int names = shape.layout().emptyBytes();
        listNameBytes += names;
        boundedNameBytes += outermost.bounded ? names : 0;
        if (boundedNameBytes > SparseLists.ALLOWANCE + SparseLists.MULTIPLE * rowBytes || listNameBytes > maxBytes) {
            throw MISFIT;
        }
    }

    @Nullable
    Object hold(FieldType type, boolean pinned, Object scalar) {
        Object held = Inference.hold(type, pinned, scalar);
        bytes += Sizes.atMost(held);
        heapBytes += HeapSizes.of(held);
        return held;
    }

    String json(Object value) {
        String text = json.text(Tree.asValue(value));
        bytes += Sizes.atMost(text);
        heapBytes += HeapSizes.of(text);
        return text;
    }

    @Override
    public boolean field(String name) {
        rowBytes += name.length() + 3L;
        if (aside != null) {
            return aside.field(name);
        }
        requireNonNull(requireNonNull(level).object).key(name);
        return true;
    }

    @Override
    protected void scalar(@Nullable Object value) {
        rowBytes += value instanceof String text ? text.length() + 3L : 2;
        if (aside != null) {
            aside.scalar(value);
            return;
        }
        Level open = requireNonNull(level);
        if (open.object != null) {
            open.object.place(value);
            return;
        }
        Object held = value == null ? null : hold(open.item, requireNonNull(open.column).pinned, value);
        if (held == null && value != null) {
            throw misfit(open);
        }
        add(open, held);
    }

    @Override
    public void beginObject() {
        Level open = level;
        if (open == null) {
            level = new Level(null, null, new Filling(this, root), null, Basic.UNDECIDED);
            return;
        }
        Column column = aside == null ? columnOf(open, false) : null;
        if (column == null) {
            aside().beginObject();
        } else {
            Shape shape = requireNonNull(column.shape);
            rowBytes += 2;
            if (shape.outermostList != null) {
                countListItem(shape, shape.outermostList);
            }
            level = new Level(open, column, new Filling(this, shape), null, Basic.UNDECIDED);
        }
    }

    @Override
    public void beginList() {
        Level open = requireNonNull(level);
        Column column = aside == null ? columnOf(open, true) : null;
        if (column == null) {
            aside().beginList();
        } else {
            FieldType.ListOf type = (FieldType.ListOf) (open.object == null ? open.item : column.type);
            level = new Level(open, column, null, new ArrayList<>(), type.item());
            bytes += 2;
            heapBytes += HeapSizes.LIST;
        }
    }

    @Override
    public void endObject() {
        end();
    }

    @Override
    public void endList() {
        end();
    }

    /** The column of an object or list that begins, or null if it must be seen whole. */
    private static @Nullable Column columnOf(Level open, boolean list) {
        if (open.object != null) {
            Slot slot = open.object.slot();
            return slot == null ? null : list ? slot.forList() : slot.forObject();
        }
        if (list ? open.item instanceof FieldType.ListOf : open.item == Basic.OBJECT) {
            return open.column;
        }
        throw misfit(open);
    }

    private Tree.Builder aside() {
        if (aside == null) {
            aside = new Tree.Builder();
        }
        return aside;
    }

    private void end() {
        Tree.Builder tree = aside;
        if (tree != null) {
            tree.endObject();
            if (!tree.isOpen()) {
                aside = null;
                scalar(tree.result());
            }
            return;
        }
        Level closed = requireNonNull(level);
        Object value = closed.object == null ? requireNonNull(closed.list) : closed.object.finish();
        level = closed.outer;
        if (level == null) {
            result = (Struct) value;
        } else if (level.object == null) {
            add(level, value);
        } else {
            level.object.put(requireNonNull(closed.column), value);
        }
    }

    private void add(Level open, @Nullable Object item) {
        bytes += "null,".length();
        heapBytes += HeapSizes.LIST_ITEM;
        requireNonNull(open.list).add(item);
    }

    private static Misfit misfit(Level open) {
        Column column = requireNonNull(open.column);
        column.owner.slot(requireNonNull(column.key)).listsVary = true;
        return MISFIT;
    }
}
