package io.headwater.replay;

import io.headwater.model.value.Hash;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What replaying some topics gives, to be compared with a database. A row of the topics is <i>stale</i> until the
 * database has confirmed it.
 *
 * <p>As in compaction, a record replaces only the one with the same key bytes on the same partition. Rows, on the other
 * hand, are named by a hash that the caller can also work out from the database. The index holds only hashes, on disk.
 * They are seeded anew for each index, so a collision does not recur. Thread-safe.
 */
public final class TopicIndex implements AutoCloseable {
    /** How the topics' row compares with the database's. */
    public enum Verdict {
        EQUAL,
        MISSING,
        DIFFERING
    }

    private static final long LIVE = 1;
    private static final long CONFIRMED = 2;
    private static final long CURRENT = 4;
    private static final long PLACED = 8;
    private static final long SPREAD = 16;
    private static final int PARTITION_SHIFT = 5;
    private static final int PARTITION_MASK = 0xFFFF;
    private static final int TIMESTAMP_SHIFT = 21;

    private final long seed;

    /** By partition and key bytes: the row that the latest record there holds, and its offset plus one, or zero. */
    private final DiskMap locations = new DiskMap();

    /** By row: its digest, and the timestamp and partition of its latest record beside the flags. */
    private final DiskMap rows = new DiskMap();

    /** By row and partition, only for rows with records on several: the digest there, and whether it is live. */
    private final DiskMap copies = new DiskMap();

    /** By location, for the tombstones whose rows compaction has removed: a hash of the key, and the partition plus one. */
    private final DiskMap loneTombstones = new DiskMap();

    private int lastPartition;
    private long records;
    private boolean closed;

    public TopicIndex() {
        this(ThreadLocalRandom.current().nextLong());
    }

    /** For work that goes on from the hashes of an earlier index. */
    public TopicIndex(long seed) {
        this.seed = seed;
    }

    /** Where the hashes that name rows begin. */
    public long seed() {
        return seed;
    }

    /** Applies a record that holds a row. A partition's records must come in order. */
    public synchronized void put(ConsumerRecord<byte[], byte[]> record, long row, long digest) {
        if (closed) {
            return;
        }
        long location = locations.findOrAdd(location(record));
        vacate(location, record);
        locations.put(location, row, record.offset() + 1);
        records++;
        update(row, record.partition(), record.timestamp(), digest, LIVE);
    }

    /** Applies a record that holds none of the rows being compared: a delete, or another writer's record. */
    public synchronized void remove(ConsumerRecord<byte[], byte[]> record) {
        long location = closed ? -1 : locations.find(location(record));
        if (location >= 0) {
            vacate(location, record);
        } else if (!closed && record.value() == null) {
            lastPartition = Math.max(lastPartition, record.partition());
            loneTombstones.put(loneTombstones.findOrAdd(location(record)), key(record), record.partition() + 1L);
        }
    }

    /** Lets {@link #outdatedPartitions} know of tombstones that only their key bytes link to a row on another partition. */
    public void linkTombstones() {
        for (long slot = 0; linkTombstone(slot); ) {
            slot++;
        }
    }

    private synchronized boolean linkTombstone(long slot) {
        if (closed || slot >= loneTombstones.slots()) {
            return false;
        }
        long key = loneTombstones.first(slot);
        long partition = loneTombstones.second(slot) - 1;
        boolean isLast = partition >= 0 && locations.find(Hash.add(key, partition)) < 0;
        for (int other = 0; isLast && other <= lastPartition; other++) {
            long location = locations.find(Hash.add(key, other));
            if (location >= 0 && locations.second(location) != 0) {
                update(locations.first(location), (int) partition, 0, 0, 0);
            }
        }
        return true;
    }

    /** Notes that the row's latest record, read or not, is right whatever a scan finds: the stream has just sent it. */
    public synchronized void markCurrent(long row) {
        if (!closed) {
            long slot = rows.findOrAdd(row);
            rows.put(slot, rows.first(slot), rows.second(slot) | CONFIRMED | CURRENT);
        }
    }

    /** Confirms a row that an earlier scan found. */
    public void confirm(long row) {
        var unused = compare(row, 0);
    }

    /** Confirms a row that the database has. */
    public synchronized Verdict compare(long row, long digest) {
        if (closed) {
            return Verdict.EQUAL;
        }
        long slot = rows.findOrAdd(row);
        long state = rows.second(slot);
        rows.put(slot, rows.first(slot), state | CONFIRMED);
        if ((state & CURRENT) != 0) {
            return Verdict.EQUAL;
        }
        return (state & LIVE) == 0 ? Verdict.MISSING : rows.first(slot) == digest ? Verdict.EQUAL : Verdict.DIFFERING;
    }

    /** Whether the topics have the row, in a record that tells no digest. */
    public synchronized boolean lacksDigest(long row) {
        long slot = closed ? -1 : rows.find(row);
        return slot >= 0 && (rows.second(slot) & LIVE) != 0 && rows.first(slot) == 0;
    }

    /**
     * For a row with records on several partitions, those whose last one is not this version of it. Empty for any other
     * row, and for one that the stream has just sent.
     */
    public synchronized List<Integer> outdatedPartitions(long row, long digest) {
        long slot = closed ? -1 : rows.find(row);
        if (slot < 0 || (rows.second(slot) & (SPREAD | CURRENT)) != SPREAD) {
            return List.of();
        }
        return IntStream.rangeClosed(0, lastPartition)
                .filter(partition -> {
                    long copy = copies.find(Hash.add(row, partition));
                    return copy >= 0 && (copies.second(copy) != LIVE || copies.first(copy) != digest);
                })
                .boxed()
                .toList();
    }

    public synchronized boolean isConfirmed(long row) {
        long slot = closed ? -1 : rows.find(row);
        return closed || (slot >= 0 && (rows.second(slot) & CONFIRMED) != 0);
    }

    /** The row that this very record holds, if it is the latest at its location. */
    public synchronized OptionalLong rowOf(ConsumerRecord<byte[], byte[]> record) {
        long location = closed ? -1 : locations.find(location(record));
        return location >= 0 && locations.second(location) == record.offset() + 1
                ? OptionalLong.of(locations.first(location))
                : OptionalLong.empty();
    }

    public synchronized boolean isStale(ConsumerRecord<byte[], byte[]> record) {
        OptionalLong row = rowOf(record);
        return row.isPresent() && !isConfirmed(row.getAsLong());
    }

    /** How many records hold a row and have not been replaced. */
    public synchronized long countRecords() {
        return records;
    }

    /** Takes the lock for each slot, so that a large index does not hold up other threads. */
    public long countStale() {
        long stale = 0;
        for (long location = 0; location < slots(); location++) {
            stale += holdsStaleRow(location) ? 1 : 0;
        }
        return stale;
    }

    private synchronized long slots() {
        return closed ? 0 : locations.slots();
    }

    private synchronized boolean holdsStaleRow(long location) {
        return !closed && locations.second(location) != 0 && !isConfirmed(locations.first(location));
    }

    private void vacate(long location, ConsumerRecord<byte[], byte[]> next) {
        if (locations.second(location) != 0) {
            update(locations.first(location), next.partition(), next.timestamp(), 0, 0);
            locations.put(location, 0, 0);
            records--;
        }
    }

    private void update(long row, int recordPartition, long recordMillis, long digest, long live) {
        long slot = rows.findOrAdd(row);
        long state = rows.second(slot);
        long partition = recordPartition & PARTITION_MASK;
        long timestamp = Math.max(0, recordMillis);
        long latest = state >>> PARTITION_SHIFT & PARTITION_MASK;
        lastPartition = Math.max(lastPartition, recordPartition);
        if ((state & (PLACED | SPREAD)) == PLACED && partition != latest) {
            copies.put(copies.findOrAdd(Hash.add(row, latest)), rows.first(slot), state & LIVE);
            state |= SPREAD;
            rows.put(slot, rows.first(slot), state);
        }
        if ((state & SPREAD) != 0) {
            copies.put(copies.findOrAdd(Hash.add(row, partition)), digest, live);
        }
        // Only clocks can order two partitions, as after partitions were added to a topic.
        if (partition == latest || timestamp >= state >>> TIMESTAMP_SHIFT) {
            long kept = state & (CONFIRMED | CURRENT | SPREAD);
            rows.put(slot, digest, timestamp << TIMESTAMP_SHIFT | partition << PARTITION_SHIFT | kept | PLACED | live);
        }
    }

    private long location(ConsumerRecord<byte[], byte[]> record) {
        return Hash.add(key(record), record.partition());
    }

    private long key(ConsumerRecord<byte[], byte[]> record) {
        byte[] key = record.key() == null ? new byte[0] : record.key();
        return Hash.add(Hash.add(seed, record.topic()), key, 0, key.length);
    }

    /** A closed index ignores all calls and finds nothing stale, since a background job may still be using it. */
    @Override
    public synchronized void close() {
        closed = true;
        locations.close();
        rows.close();
        copies.close();
        loneTombstones.close();
    }
}
