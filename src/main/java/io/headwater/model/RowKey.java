package io.headwater.model;

import io.headwater.model.value.Hash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record's key before any transform or converter, without the fields that name its table in a merged topic. */
public record RowKey(Table table, List<String> fields, List<@Nullable String> parts) {
    public long hash(long seed) {
        long hash = Hash.add(Hash.add(seed, table.database()), table.name());
        for (int i = 0; i < fields.size(); i++) {
            hash = Hash.add(Hash.add(hash, fields.get(i)), parts.get(i));
        }
        return hash;
    }
}
