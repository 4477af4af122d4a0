package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Comparator;

/**
 * What the database or a topic holds for one key.
 *
 * @param key the topic, a space, and the key as JSON
 * @param table the number that {@link Truncations} has for a record's table
 * @param keyBytes a digest of a record's key as it was written
 */
record AuditEntry(String key, EntryKind kind, long digest, RecordLocation location, int table, long keyBytes) {
    /** The sort is stable, so a key's records stay in the order of their partitions. */
    static final Comparator<AuditEntry> ORDER = Comparator.comparing(AuditEntry::key);

    enum EntryKind {
        /** A row of the database. */
        ROW,
        /** The database's feed has reported a change since the audit began. */
        CHANGED,
        RECORD,
        /** A record that stands in for one that was too large. */
        REFERENCE,
        /** A delete or a tombstone. */
        DELETE
    }

    /** Where a record lies in its topic. */
    record RecordLocation(int partition, long offset, long timestamp) {
        static final RecordLocation NONE = new RecordLocation(0, 0, 0);

        /** Only clocks can order two partitions, as after partitions were added to a topic. */
        boolean isAfter(RecordLocation other) {
            return partition == other.partition ? offset > other.offset : timestamp > other.timestamp;
        }
    }

    static AuditEntry read(DataInputStream in) throws IOException {
        return new AuditEntry(
                new String(in.readNBytes(in.readInt()), UTF_8),
                EntryKind.valueOf(in.readUTF()),
                in.readLong(),
                new RecordLocation(in.readInt(), in.readLong(), in.readLong()),
                in.readInt(),
                in.readLong());
    }

    void write(DataOutputStream out) throws IOException {
        byte[] bytes = key.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
        out.writeUTF(kind.name());
        out.writeLong(digest);
        out.writeInt(location.partition);
        out.writeLong(location.offset);
        out.writeLong(location.timestamp);
        out.writeInt(table);
        out.writeLong(keyBytes);
    }
}
