package io.headwater.config;

import io.headwater.model.Table;
import java.util.List;

/** One entry of {@code snapshot.again}. The table is a glob, with or without its database. */
public record SnapshotRequest(String table, String tag) {
    static List<SnapshotRequest> parse(String text) {
        return Globs.parse(text).items().stream().map(SnapshotRequest::entry).toList();
    }

    private static SnapshotRequest entry(String text) {
        int colon = text.indexOf(':');
        if (colon < 1 || colon == text.length() - 1) {
            throw new IllegalArgumentException(
                    "Write each entry as <table>:<tag>, such as shop.orders:1, and change the tag for a new snapshot.");
        }
        return new SnapshotRequest(
                text.substring(0, colon).strip(), text.substring(colon + 1).strip());
    }

    public boolean matches(Table candidate) {
        return TableMatcher.parse(table).matches(candidate);
    }

    @Override
    public String toString() {
        return table + ":" + tag;
    }
}
