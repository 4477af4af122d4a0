package io.headwater.offset;

import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** Reads a connector's offsets. Each read goes to the end of the offsets topic, so ask for many at once. */
public record StoredOffsets(OffsetStorageReader reader) {
    /** A partition has one key, since Connect looks it up by its bytes, and those depend on the order of keys. */
    public static final String SPLIT = "split";

    public static final String SCHEMA = "schema";
    public static final String ROUTE = "route";

    /**
     * The split id under which a connector with dynamic splits stores its known splits. Only that list tells which
     * tables were created after it first ran, and which were dropped while it was down.
     */
    public static final String NO_SPLIT = "";

    /** The offsets of those splits that have one. */
    public Map<String, SplitOffset> splits(Collection<String> ids) {
        Map<String, SplitOffset> offsets = new HashMap<>();
        read(SPLIT, ids).forEach((id, fields) -> {
            try {
                offsets.put(id, OffsetFormat.read(fields));
            } catch (IllegalArgumentException e) {
                throw SourceException.fatal("The stored offset of split " + id + " cannot be read: " + e.getMessage()
                        + ". If a newer Headwater wrote it, go back to that version. Otherwise stop the connector,"
                        + " and alter or reset its offsets over REST.");
            }
        });
        return offsets;
    }

    /** When the connector first ran: this time, unless the stored list of known splits has an earlier one. */
    public long firstStartMillis(long millis) {
        SplitOffset stored = splits(List.of(NO_SPLIT)).get(NO_SPLIT);
        return stored == null ? millis : Math.min(millis, stored.metadata().beganMillis());
    }

    /** The inferred schemas of those topics that have one. */
    public Map<String, Map<String, Object>> schemas(Collection<String> topics) {
        return read(SCHEMA, topics);
    }

    /** The offsets of those source partitions that have one. */
    public Map<Map<String, String>, Map<String, Object>> read(List<Map<String, String>> partitions) {
        try {
            Map<Map<String, String>, Map<String, Object>> found =
                    new HashMap<>(partitions.isEmpty() ? Map.of() : reader.offsets(partitions));
            found.values().removeIf(Objects::isNull);
            return found;
        } catch (KafkaException e) {
            throw SourceException.outage("The worker could not read its offsets topic: " + e.getMessage());
        }
    }

    private Map<String, Map<String, Object>> read(String key, Collection<String> names) {
        Map<String, Map<String, Object>> found = new HashMap<>();
        read(names.stream().distinct().map(name -> Map.of(key, name)).toList())
                .forEach((partition, offset) -> found.put(requireNonNull(partition.get(key)), offset));
        return found;
    }
}
