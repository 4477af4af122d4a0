package io.headwater.neo4j.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.SourceException;
import io.headwater.model.value.Hash;
import io.headwater.replay.DiskMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A set of texts, held as digests. Its heap is bounded, since one transaction can touch any number of entities. */
public final class DigestSet {
    /** The second half of each digest, by its first. Null while the set is empty, as it mostly is. */
    private @Nullable DiskMap digests;

    boolean isEmpty() {
        return digests == null;
    }

    public void clear() {
        if (digests != null) {
            digests.close();
            digests = null;
        }
    }

    public boolean contains(String text) {
        return digests != null && digests.find(keyIn(digests, digest(text))) >= 0;
    }

    public void add(String text) {
        if (digests == null) {
            digests = new DiskMap();
        }
        UUID digest = digest(text);
        try {
            digests.put(digests.findOrAdd(keyIn(digests, digest)), digest.getLeastSignificantBits(), 0);
        } catch (SourceException noRoom) {
            throw SourceException.outage(
                    "A large transaction needs a temporary file, which can't be written. Make room in the worker's java.io.tmpdir.");
        }
    }

    /** A digest whose first half another one has too gets the next free key. */
    private static long keyIn(DiskMap map, UUID digest) {
        for (long key = digest.getMostSignificantBits(); ; key = Hash.add(key, 0)) {
            long slot = map.find(key);
            if (slot < 0 || map.first(slot) == digest.getLeastSignificantBits()) {
                return key;
            }
        }
    }

    private static UUID digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }
}
