package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.Hash;
import io.headwater.record.layout.Message;
import io.headwater.replay.DiskMap;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The database's side of the audit, on disk: each row's key and digest, and the keys that were written meanwhile. */
final class ScannedRows implements AutoCloseable {
    /**
     * @param hash names the row in the topics' index
     * @param shared whether different rows have this key, although {@code key.unique} says that none do
     */
    record ScannedRow(String key, long hash, long digest, boolean shared) {}

    private final RecordDecoder decoder;
    private final long seed;
    private final Path file = Files.createTempFile("headwater-audit-", null);
    private final DataOutputStream keys = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));

    /** By row: its digest, and one if it is shared. */
    private final DiskMap digests = new DiskMap();

    private final DiskMap changed = new DiskMap();
    private long count;

    ScannedRows(RecordDecoder decoder, long seed) throws IOException {
        this.decoder = decoder;
        this.seed = seed;
        file.toFile().deleteOnExit();
    }

    /** A scan can find a row twice. */
    void add(Message row) {
        String key = decoder.key(row);
        long hash = Hash.add(seed, key);
        long digest = decoder.digest(row);
        long slot = digests.find(hash);
        if (slot < 0) {
            digests.put(digests.findOrAdd(hash), digest, 0);
            write(key.getBytes(UTF_8), hash);
        } else if (digests.first(slot) != digest) {
            digests.put(slot, digest, 1);
        }
    }

    /** For a record of the database's feed. */
    void noteChange(Message change) {
        var unused = changed.findOrAdd(Hash.add(seed, decoder.key(change)));
    }

    boolean contains(long hash) {
        return digests.find(hash) >= 0;
    }

    boolean hasChanged(long hash) {
        return changed.find(hash) >= 0;
    }

    void forEach(Consumer<ScannedRow> action) throws IOException {
        keys.flush();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            for (long left = count; left > 0; left--) {
                String key = new String(in.readNBytes(in.readInt()), UTF_8);
                long hash = in.readLong();
                long slot = digests.find(hash);
                action.accept(new ScannedRow(key, hash, digests.first(slot), digests.second(slot) != 0));
            }
        }
    }

    private void write(byte[] key, long hash) {
        try {
            keys.writeInt(key.length);
            keys.write(key);
            keys.writeLong(hash);
            count++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        digests.close();
        changed.close();
        keys.close();
        Files.delete(file);
    }
}
