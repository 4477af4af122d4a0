package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.value.BoxingVisitor;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.record.schema.FieldType.Basic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Builds a row's Struct during the one walk of the driver's data. Only a part whose column depends on its content, or
 * that becomes JSON text, is held as a {@link Tree} first.
 */
final class StructWriter extends BoxingVisitor {
    /** Ends a walk that needs a larger schema or a look at the whole row, or that took a list for what it was not. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // It has no trace and no state.
    static final SchemaMismatch MISMATCH = new SchemaMismatch();

    static final class SchemaMismatch extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private SchemaMismatch() {
            super(null, null, false, false);
        }
    }

    /** An open object or list, and the column that it is, or is inside. */
    private record Level(
            @Nullable Level outer,
            @Nullable Column column,
            @Nullable StructBuilder object,
            @Nullable List<@Nullable Object> list,
            FieldType item) {}

    final SchemaInferrer inferrer;
    /** At least the size in JSON of what has been built. */
    long bytes;

    long heapBytes;
    long conflicts;

    private final StructNode root;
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

    StructWriter(StructNode root, SchemaInferrer inferrer, JsonText json, int maxBytes) {
        this.maxBytes = maxBytes;
        this.root = root;
        this.inferrer = inferrer;
        this.json = json;
    }

    Struct write(Value row) {
        rowBytes = 0;
        listNameBytes = 0;
        boundedNameBytes = 0;
        row.walk(this);
        return requireNonNull(result);
    }

    void count(StructNode node) {
        bytes += node.compiled().emptyBytes();
        heapBytes += HeapSizes.ofEmptyStruct(node.columns.size());
    }

    /** Ends the walk as soon as the row may have {@link SparseLists}, which take far more heap than the row itself. */
    private void countListItem(StructNode node, Column outermost) {
        int names = node.compiled().emptyBytes();
        listNameBytes += names;
        boundedNameBytes += outermost.bounded ? names : 0;
        if (boundedNameBytes > SparseLists.ALLOWANCE + SparseLists.MULTIPLE * rowBytes || listNameBytes > maxBytes) {
            throw MISMATCH;
        }
    }

    @Nullable
    Object hold(FieldType type, boolean overridden, Object scalar) {
        Object held = TypeInference.hold(type, overridden, scalar);
        bytes += Sizes.atMost(held);
        heapBytes += HeapSizes.of(held);
        return held;
    }

    String json(Object value) {
        String text = json.text(inferrer.columns.json(value));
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
    public boolean field(byte[] utf8, int offset, int length) {
        if (aside != null) {
            return super.field(utf8, offset, length);
        }
        rowBytes += requireNonNull(requireNonNull(level).object)
                        .key(utf8, offset, length)
                        .length()
                + 3L;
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
        Object held = value == null ? null : hold(open.item, requireNonNull(open.column).overridden, value);
        if (held == null && (value != null || inferrer.columns.protobuf)) {
            throw mismatch(open);
        }
        add(open, held);
    }

    @Override
    public void beginObject() {
        Level open = level;
        if (open == null) {
            level = new Level(null, null, new StructBuilder(this, root), null, Basic.UNDECIDED);
            return;
        }
        Column column = aside == null ? columnOf(open, false) : null;
        if (column == null) {
            aside().beginObject();
        } else {
            StructNode node = requireNonNull(column.node);
            rowBytes += 2;
            if (node.outermostList != null) {
                countListItem(node, node.outermostList);
            }
            level = new Level(open, column, new StructBuilder(this, node), null, Basic.UNDECIDED);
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
            FieldVariants variants = open.object.variants();
            return variants == null ? null : list ? variants.forList() : variants.forObject();
        }
        if (list ? open.item instanceof FieldType.ListOf : open.item == Basic.OBJECT) {
            return open.column;
        }
        throw mismatch(open);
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

    private static SchemaMismatch mismatch(Level open) {
        Column column = requireNonNull(open.column);
        column.owner.variants(requireNonNull(column.key)).listsVary = true;
        return MISMATCH;
    }
}
