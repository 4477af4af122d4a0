package io.headwater.record.schema;

import io.headwater.model.value.FieldName;
import io.headwater.record.schema.FieldType.Basic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns of one key, in the order in which a value tries them. */
final class FieldVariants {
    final List<Column> columns = new ArrayList<>(1);
    /** The {@link StructNode#visits visit} in which the key was last seen, which shows a repeated key. */
    long seenIn;
    /** Whether a list here has not fitted the first list column, so that each must be seen whole first. */
    boolean listsVary;

    /** The key that first followed this one. Most objects have their keys in one order, so it is tried before a lookup. */
    @Nullable
    Successor next;

    record Successor(FieldName name, FieldVariants variants) {}

    /** The column that surely takes an object, or null if that depends on what is in it. */
    @Nullable
    Column forObject() {
        for (Column column : columns) {
            if (column.type == Basic.OBJECT) {
                return column;
            }
            if (column.takesAnything() || column.type instanceof FieldType.MapOf) {
                return null;
            }
        }
        return null;
    }

    /** The column that a list can be expected to fit, if there is one. */
    @Nullable
    Column forList() {
        for (Column column : columns) {
            if (listsVary || column.type == Basic.JSON) {
                return null;
            }
            if (column.type instanceof FieldType.ListOf) {
                return column;
            }
        }
        return null;
    }
}
