package io.headwater.cosmos.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A physical partition: a range of hashes with an LSN of its own. */
final class Partition {
    final int id;
    final String min;
    final String max;
    final NavigableSet<Version> latest = new TreeSet<>(Version.ORDER);
    final NavigableSet<Version> history = new TreeSet<>(Version.ORDER);
    private final List<String> parents;
    long lsn = 1;

    /** The oldest position that the all-versions feed can still be read from. */
    long retainedAfter;

    /** Whether it, or an ancestor, was made by a merge. */
    final boolean merged;

    Partition(int id, String min, String max, List<Partition> from) {
        this.id = id;
        this.min = min;
        this.max = max;
        this.parents = from.stream()
                .flatMap(parent -> Stream.concat(parent.parents.stream(), Stream.of(String.valueOf(parent.id))))
                .distinct()
                .toList();
        this.merged = from.size() > 1 || from.stream().anyMatch(parent -> parent.merged);
        for (Partition parent : from) {
            lsn = Math.max(lsn, parent.lsn);
            retainedAfter = Math.max(retainedAfter, parent.retainedAfter);
            parent.latest.stream().filter(version -> version.isIn(min, max)).forEach(latest::add);
            parent.history.stream().filter(version -> version.isIn(min, max)).forEach(history::add);
        }
    }

    boolean holds(String hash) {
        return hash.compareTo(min) >= 0 && hash.compareTo(max) < 0;
    }

    String sessionToken() {
        return id + ":-1#" + lsn;
    }

    ObjectNode describe() {
        ObjectNode range = Json.object()
                .put("id", String.valueOf(id))
                .put("minInclusive", min)
                .put("maxExclusive", max)
                .put("status", "online");
        parents.forEach(range.putArray("parents")::add);
        return range;
    }
}
