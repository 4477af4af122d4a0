package io.headwater.cosmos.gateway;

import com.azure.cosmos.implementation.routing.PartitionKeyInternal;
import com.azure.cosmos.implementation.routing.PartitionKeyInternalHelper;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a container's hashes, from "" to "FF", are cut into physical partitions. */
final class Partitions {
    private static final long END = 1L << 32;

    final List<Partition> live = new ArrayList<>();

    /** Where each bound lies among the hashes, from 0 to {@link #END}. */
    private final Map<String, Long> values = new HashMap<>();

    private final int hashVersion;
    private int nextId;

    Partitions(int count, int hashVersion) {
        this.hashVersion = hashVersion;
        for (int i = 0; i < count; i++) {
            live.add(new Partition(nextId++, bound(END * i / count), bound(END * (i + 1) / count), List.of()));
        }
    }

    Partition holding(String hash) {
        return live.stream()
                .filter(partition -> partition.holds(hash))
                .findAny()
                .orElseThrow();
    }

    Partition withId(String id) {
        return live.stream()
                .filter(partition -> String.valueOf(partition.id).equals(id))
                .findAny()
                .orElseThrow(() -> new Refusal(410, 1002, "The partition key range is gone."));
    }

    void split(int index) {
        Partition parent = live.remove(index);
        String middle = bound((values.get(parent.min) + values.get(parent.max)) / 2);
        live.add(index, new Partition(nextId++, parent.min, middle, List.of(parent)));
        live.add(index + 1, new Partition(nextId++, middle, parent.max, List.of(parent)));
    }

    void merge(int index) {
        Partition left = live.remove(index);
        Partition right = live.remove(index);
        live.add(index, new Partition(nextId++, left.min, right.max, List.of(left, right)));
    }

    /** The ranges are a feed too: with an etag, it holds only those that are newer. */
    Reply feed(String rid, String etag) {
        int known = etag == null || etag.isEmpty() ? 0 : Integer.parseInt(etag.replace("\"", ""));
        ObjectNode body = Json.object().put("_rid", rid);
        ArrayNode ranges = body.putArray("PartitionKeyRanges");
        live.stream().filter(partition -> partition.id >= known).forEach(partition -> ranges.add(partition.describe()));
        Reply reply = ranges.isEmpty() ? Reply.empty(304) : Reply.of(200, body.put("_count", ranges.size()));
        return reply.header("etag", "\"" + nextId + "\"");
    }

    /** A hash of version 1 begins with a number of 32 bits in the SDK's encoding. One of version 2 has 126 bits. */
    private String bound(long value) {
        String inner = hashVersion == 1
                ? PartitionKeyInternalHelper.getEffectivePartitionKeyString(
                        PartitionKeyInternal.fromObjectArray(List.of(value), true),
                        new PartitionKeyDefinition().setPaths(List.of("/hash")).setKind(PartitionKind.RANGE))
                : "%08X".formatted(value / 4) + "0".repeat(24);
        String bound = value == 0 ? "" : value == END ? "FF" : inner;
        values.put(bound, value);
        return bound;
    }
}
