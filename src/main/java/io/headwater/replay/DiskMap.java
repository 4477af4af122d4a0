package io.headwater.replay;

import io.headwater.model.SourceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from a 64-bit hash to two longs, which start as zero. Once it is large it lies in a memory-mapped
 * temporary file, so the heap that it takes does not depend on its size. Not thread-safe.
 */
public final class DiskMap implements AutoCloseable {
    private static final int LONGS_PER_SLOT = 3;
    private static final int MAX_HEAP_BITS = 15;

    /** One mapping cannot exceed 2 GB. */
    private static final int SEGMENT_BITS = 24;

    private static final long EMPTY = 0;

    private int bits = 8;
    private LongBuffer[] segments = {LongBuffer.allocate(LONGS_PER_SLOT << bits)};
    private @Nullable FileChannel file;
    private long size;

    /** The slot of a key, or -1. A slot is valid until the next call of {@link #findOrAdd}. */
    public long find(long key) {
        long slot = probe(key);
        return get(slot, 0) == EMPTY ? -1 : slot;
    }

    public long findOrAdd(long key) {
        if (size > slots() * 3 / 4) {
            grow();
        }
        long slot = probe(key);
        if (get(slot, 0) == EMPTY) {
            set(slot, 0, key | 1);
            size++;
        }
        return slot;
    }

    long slots() {
        return 1L << bits;
    }

    public long first(long slot) {
        return get(slot, 1);
    }

    public long second(long slot) {
        return get(slot, 2);
    }

    public void put(long slot, long first, long second) {
        set(slot, 1, first);
        set(slot, 2, second);
    }

    /** A stored key has its lowest bit set, so that none looks like an empty slot. */
    private long probe(long key) {
        long slot = key >>> (Long.SIZE - bits);
        while (get(slot, 0) != EMPTY && get(slot, 0) != (key | 1)) {
            slot = (slot + 1) & (slots() - 1);
        }
        return slot;
    }

    private long get(long slot, int field) {
        return segments[(int) (slot >>> SEGMENT_BITS)].get(indexOf(slot) + field);
    }

    private void set(long slot, int field, long value) {
        segments[(int) (slot >>> SEGMENT_BITS)].put(indexOf(slot) + field, value);
    }

    private static int indexOf(long slot) {
        return (int) (slot & ((1 << SEGMENT_BITS) - 1)) * LONGS_PER_SLOT;
    }

    /** Slots are in the order of their keys' top bits, so both files are passed through from start to end. */
    private void grow() {
        DiskMap larger = new DiskMap();
        try {
            larger.allocate(bits + 1);
        } catch (IOException e) {
            larger.close();
            throw SourceException.fatal(
                    "The index of a topic's keys could not be written to " + System.getProperty("java.io.tmpdir") + " ("
                            + e.getMessage()
                            + "). It takes up to 200 bytes for each key. Free that much there, or point java.io.tmpdir elsewhere.");
        }
        for (long slot = 0; slot < slots(); slot++) {
            if (get(slot, 0) != EMPTY) {
                larger.put(larger.findOrAdd(get(slot, 0)), first(slot), second(slot));
            }
        }
        close();
        bits = larger.bits;
        segments = larger.segments;
        file = larger.file;
    }

    private void allocate(int newBits) throws IOException {
        bits = newBits;
        if (bits <= MAX_HEAP_BITS) {
            segments = new LongBuffer[] {LongBuffer.allocate(LONGS_PER_SLOT << bits)};
            return;
        }
        FileChannel channel = FileChannel.open(
                Files.createTempFile("headwater-index-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        file = channel;
        long segmentBytes = ((long) Long.BYTES * LONGS_PER_SLOT) << Math.min(bits, SEGMENT_BITS);
        segments = new LongBuffer[1 << Math.max(0, bits - SEGMENT_BITS)];
        // Writing the file out finds a full disk here. In a sparse file it would be a crash at some later access.
        ByteBuffer zeros = ByteBuffer.allocate(1 << 18);
        while (channel.position() < segmentBytes * segments.length) {
            channel.write(zeros.clear());
        }
        for (int i = 0; i < segments.length; i++) {
            segments[i] = channel.map(FileChannel.MapMode.READ_WRITE, i * segmentBytes, segmentBytes)
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer();
        }
    }

    @Override
    public void close() {
        segments = new LongBuffer[0];
        try (FileChannel open = file) {
            file = null;
            if (open != null) {
                open.truncate(0);
            }
        } catch (IOException e) {
            // Truncating only frees the disk sooner than the garbage collector, which ends the mapping, would.
        }
    }
}
