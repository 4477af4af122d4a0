package io.headwater.record.key;

import io.headwater.model.Identity;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code key.fields} make of a row. Two rows of a table share a key exactly if their parts are equal. */
public final class KeyParts {
    private KeyParts() {}

    /** Under {@code key.unique}. */
    public static List<@Nullable String> of(List<List<String>> paths, Value row, Identity identity) {
        return spell(KeyPicker.pick(paths, row), identity);
    }

    /** Rows that lack a unique field would overwrite each other under one key, so their identity stands in for it. */
    static List<@Nullable String> spell(List<@Nullable Object> values, @Nullable Identity standIn) {
        List<@Nullable String> parts = new ArrayList<>(values.size());
        for (Object value : values) {
            if (value != null && !KeyPicker.MISSING.equals(value)) {
                parts.add(KeyFieldText.of(value));
            } else if (standIn == null) {
                parts.add(null);
            } else {
                Tree.Items identity = new Tree.Items(new ArrayList<>(standIn.parts()));
                parts.add(KeyFieldText.of(new Tree.Fields(List.of("$missing"), List.of(identity))));
            }
        }
        return parts;
    }
}
