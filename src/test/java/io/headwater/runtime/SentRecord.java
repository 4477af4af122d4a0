package io.headwater.runtime;

import io.headwater.model.Table;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.ReconcileState;
import io.headwater.record.layout.RowHeader;
import io.headwater.runtime.emit.OutgoingRecord;
import org.apache.kafka.connect.data.Struct;

/**
 * A record of a simulated task.
 *
 * @param run counts the task's starts
 * @param number counts the records of all runs
 * @param logSize of the model, when the record was made
 */
record SentRecord(OutgoingRecord record, int partition, int run, int number, int logSize) {
    static final String TOMBSTONE = "tombstone";

    record Row(Table table, String identity) {
        Model.Key key() {
            return new Model.Key(table, Model.idOf(identity));
        }
    }

    boolean isBeginOrEnd() {
        return record.topic().equals("t.transaction");
    }

    Struct value() {
        return (Struct) record.value();
    }

    String op() {
        return value() == null ? TOMBSTONE : value().getString("op");
    }

    Struct after() {
        return value() == null ? null : value().getStruct("after");
    }

    Table table() {
        Struct key = (Struct) record.key();
        return new Table(
                "db",
                key.schema().field("_table") == null
                        ? record.topic().substring("t.db.".length())
                        : key.getString("_table"));
    }

    Row row() {
        return new Row(table(), ((Struct) record.key()).getString("id"));
    }

    int lsn() {
        return value().getStruct("source").getInt64("lsn").intValue();
    }

    /** Whether a snapshot or a comparison read it. */
    boolean isScanned() {
        return after() != null && value().getStruct("source").getInt64("scanned") == 1;
    }

    /** Only reconciliation names a partition. */
    boolean deletesAStaleRow() {
        return record.kafkaPartition() != null && after() == null;
    }

    boolean hasDigest() {
        Object header = value() == null
                ? ""
                : record.headers().lastWithName(RowHeader.NAME).value();
        RowHeader parsed = RowHeader.parse(header.toString());
        return parsed != null && parsed.digest() != 0;
    }

    /** What its table was waiting for, or null. */
    ReconcileState.Request request() {
        return OffsetFormat.read(record.sourceOffset())
                .reconciliation()
                .pending()
                .get(table());
    }
}
