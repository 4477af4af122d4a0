package io.headwater.spi.layout;

import io.headwater.model.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one table's changes as another connector would. Called on the poll thread only. */
public interface PeerFormat {
    /**
     * Adds a change's records, which may be none. Their number and order must depend only on the change and the
     * settings. A repair is a snapshot row or a delete, and its origin has no extras and no event.
     *
     * @param change after the field rules. Its origin's event is not, so a format that takes a part of a row
     *     from that must apply them itself
     * @param keySpelling what {@link #keySpelling} gave for this row. For a repair, that was when the row was sent
     */
    void write(Change change, @Nullable String keySpelling, List<PeerRecord> records);

    /** Whether {@link #write} gives any record for this change, so that its transaction counts it. */
    default boolean hasRecord(Change change) {
        return true;
    }

    /**
     * Text from which the change's key can be made again, or null if the row's identity is enough for that. The row
     * header keeps it, since a tombstone works only under the very bytes of the row's key.
     */
    default @Nullable String keySpelling(Change change) {
        return null;
    }
}
