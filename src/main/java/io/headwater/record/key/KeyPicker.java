package io.headwater.record.key;

import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields on the way to some paths, and lets the walker skip all others. */
final class KeyPicker extends Tree.Builder {
    /** What {@link #at} gives for a field that is not there, as opposed to null. */
    static final Object MISSING = new Object();

    private final List<List<String>> paths;
    private int depth;

    private KeyPicker(List<List<String>> paths) {
        this.paths = paths;
    }

    /** The value of each path, or {@link #MISSING}. */
    static List<@Nullable Object> pick(List<List<String>> paths, Value row) {
        KeyPicker picker = new KeyPicker(paths);
        row.walk(picker);
        List<@Nullable Object> values = new ArrayList<>(paths.size());
        paths.forEach(path -> values.add(at(picker.result(), path)));
        return values;
    }

    private static @Nullable Object at(@Nullable Object row, List<String> path) {
        Object node = row;
        for (String step : path) {
            if (!(node instanceof Tree.Fields fields) || !fields.names().contains(step)) {
                return MISSING;
            }
            node = fields.values().get(fields.names().indexOf(step));
        }
        return node;
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean field(String name) {
        for (List<String> path : paths) {
            if (depth > path.size() || path.get(depth - 1).equals(name)) {
                return super.field(name);
            }
        }
        return false;
    }

    @Override
    public void beginObject() {
        depth++;
        super.beginObject();
    }

    @Override
    public void endObject() {
        depth--;
        super.endObject();
    }
}
