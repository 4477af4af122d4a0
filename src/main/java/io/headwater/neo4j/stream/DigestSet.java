package io.headwater.neo4j.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.SourceException;
import java.nio.LongBuffer;
import java.util.UUID;

/**
 * A set of texts whose heap is bounded, since one transaction can touch any number of entities. It is a hash table of
 * 128-bit digests, which moves into a mapped temporary file once it is large.
 */
public final class DigestSet {
    private static final int FIRST_SLOTS = 16;
    private static final int MOST_SLOTS_ON_HEAP = 1 << 16;
    private static final int MOST_SLOTS = 1 << 26;

    /** Two longs for each slot. A digest is a UUID, whose version bits keep its first half from being 0. */
    private LongBuffer table = allocate(FIRST_SLOTS);

    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    public void clear() {
        if (size > 0) {
            table = allocate(FIRST_SLOTS);
            size = 0;
        }
    }

    public boolean contains(String text) {
        if (size == 0) {
            return false;
        }
        UUID digest = digest(text);
        return table.get(find(digest.getMostSignificantBits(), digest.getLeastSignificantBits())) != 0;
    }

    public void add(String text) {
        int slots = table.capacity() / 2;
        if (size >= slots / 4 * 3) {
            LongBuffer full = table;
            table = allocate(slots * 2);
            size = 0;
            for (int i = 0; i < full.capacity(); i += 2) {
                if (full.get(i) != 0) {
                    put(full.get(i), full.get(i + 1));
                }
            }
        }
        UUID digest = digest(text);
        put(digest.getMostSignificantBits(), digest.getLeastSignificantBits());
    }

    private void put(long high, long low) {
        int at = find(high, low);
        if (table.get(at) == 0) {
            table.put(at, high).put(at + 1, low);
            size++;
        }
    }

    /** The index of the digest's slot, or of the free one that it would take. */
    private int find(long high, long low) {
        int mask = table.capacity() - 2;
        int at = (int) low & mask;
        while (table.get(at) != 0 && (table.get(at) != high || table.get(at + 1) != low)) {
            at = (at + 2) & mask;
        }
        return at;
    }

    private static UUID digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    private static LongBuffer allocate(int slots) {
        if (slots <= MOST_SLOTS_ON_HEAP) {
            return LongBuffer.allocate(slots * 2);
        }
        if (slots > MOST_SLOTS) {
            throw SourceException.fatal("More than 50 million entities changed their keys or labels at once, which is "
                    + "more than a task can track. Reset the connector's offsets to take a new snapshot.");
        }
        return MappedLongs.allocate(slots * 2);
    }
}
