package io.headwater.runtime.snapshot;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Table;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.spi.Chunk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One chunk, from the moment it is asked for until it is sent, and the keys that the feed changed in that time. The
 * read shows every earlier change, so only these keys can have a row that is older than what was sent.
 */
final class ChunkWindow {
    /** If more keys than this change during a read, the chunk is discarded and read again, which bounds memory. */
    static final int MAX_KEYS = 100_000;

    final Table table;
    final String range;
    final ReadBudget.Permit permit;

    /** By key, whether the stream has sent a whole row or a delete, rather than only partial updates. */
    private final Map<Identity, Boolean> changed = new HashMap<>();

    private @Nullable Chunk chunk;
    private @Nullable Set<Identity> rowKeys;
    private boolean abandoned;

    ChunkWindow(Table table, String range, ReadBudget.Permit permit) {
        this.table = table;
        this.range = range;
        this.permit = permit;
    }

    /** Notes a changed key. Returns true if it exceeds {@link #MAX_KEYS}, so that the chunk is discarded. */
    boolean note(Change change) {
        if (abandoned || !change.table().equals(table)) {
            return false;
        }
        if (chunk != null && rowKeys == null) {
            rowKeys = chunk.rows().stream().map(row -> row.change().identity()).collect(Collectors.toSet());
        }
        if (rowKeys == null || rowKeys.contains(change.identity())) {
            // After a whole row or a delete, consumers know the whole row, whatever partial updates follow.
            changed.merge(change.identity(), change.delta() == null, Boolean::logicalOr);
        }
        abandoned = chunk == null && changed.size() > MAX_KEYS;
        return abandoned;
    }

    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    void fill(Chunk read) {
        chunk = read;
    }

    @Nullable
    Chunk chunk() {
        return chunk;
    }

    boolean isUnchanged(Change row) {
        return changed.isEmpty() || !changed.containsKey(row.identity());
    }

    /**
     * Rows that got only partial updates meanwhile. They must be read again, since consumers lack their other fields.
     */
    List<Change> stale() {
        return chunk == null || changed.isEmpty()
                ? List.of()
                : chunk.rows().stream()
                        .map(Chunk.Row::change)
                        .filter(row -> !changed.getOrDefault(row.identity(), true))
                        .toList();
    }
}
