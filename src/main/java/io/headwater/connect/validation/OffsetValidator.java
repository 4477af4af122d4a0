package io.headwater.connect.validation;

import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.optional.OffsetValidation;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Refuses an offset, sent over REST, that a task could not start from. */
public final class OffsetValidator {
    private OffsetValidator() {}

    public static void check(DatabaseType type, @Nullable Map<String, ?> partition, @Nullable Map<String, ?> offset) {
        // Whatever is stored can be removed.
        if (offset == null) {
            return;
        }
        try {
            Map<String, ?> only = partition != null && partition.size() == 1 ? partition : Map.of();
            if (only.get(StoredOffsets.SPLIT) instanceof String split) {
                checkSplit(type, split, OffsetFormat.read(offset));
            } else if (only.get(StoredOffsets.SCHEMA) instanceof String) {
                RecordFactory.checkSchemaOffset(offset);
            } else if (!only.containsKey(StoredOffsets.ROUTE)) {
                throw new IllegalArgumentException(
                        "its partition must be {\"split\": <name>}, {\"schema\": <topic>} or {\"route\": <topic>}");
            }
        } catch (IllegalArgumentException e) {
            throw new ConnectException(
                    "The offset for " + partition + " is refused: " + e.getMessage()
                            + ". Start from one that GET /connectors/<name>/offsets shows.",
                    e);
        }
    }

    private static void checkSplit(DatabaseType type, String split, SplitOffset offset) {
        boolean isList = split.equals(StoredOffsets.NO_SPLIT);
        if (isList && !offset.position().text().equals(SplitOffset.NO_POSITION)) {
            throw new IllegalArgumentException("it only lists the other splits, so its \"position\" must be none");
        }
        if (!(type instanceof OffsetValidation validation)) {
            return;
        }
        if (!isList) {
            validation.checkOffset(split, offset.position().text());
        }
        try {
            offset.snapshots()
                    .inProgress()
                    .values()
                    .forEach(snapshot -> snapshot.ranges().forEach(validation::checkRange));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("a range of its \"copying\" is damaged", e);
        }
    }
}
