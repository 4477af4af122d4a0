package io.headwater.runtime.reconcile.recognize;

import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import org.jspecify.annotations.Nullable;

/** What a record of a topic is to this connector. */
public sealed interface TopicRow {
    /**
     * A row that this connector sent.
     *
     * @param identity null if the record does not show it
     */
    record Own(RowKey key, @Nullable Identity identity, int mark, long digest) implements TopicRow {}

    enum Other implements TopicRow {
        /** A delete, a tombstone, or a record of a table that is not being reconciled. */
        NO_ROW,
        /** Another writer's record. */
        FOREIGN,
        /** It may be a row of this connector's, but shows too little to be sure, or to be deleted. */
        UNREADABLE
    }
}
