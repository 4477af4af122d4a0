package io.headwater.model;

import io.headwater.model.value.Hash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record's key before any transform or converter, without the fields that name its table in a merged topic. */
public record RowKey(Table table, List<String> fields, List<@Nullable String> parts) {
    private static final List<String> SPELLING = List.of("key");

    /** The key of a layout that spells its keys as one text. */
    public static RowKey spelt(Table table, String spelling) {
        return new RowKey(table, SPELLING, List.of(spelling));
    }

    /** The inverse of {@link #spelt}, or null for any other key. */
    public @Nullable String spelling() {
        return fields.equals(SPELLING) ? parts.get(0) : null;
    }

    public long hash(long seed) {
        long hash = Hash.add(Hash.add(seed, table.database()), table.name());
        for (int i = 0; i < fields.size(); i++) {
            hash = Hash.add(Hash.add(hash, fields.get(i)), parts.get(i));
        }
        return hash;
    }
}
