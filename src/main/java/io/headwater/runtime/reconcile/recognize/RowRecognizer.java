package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.record.layout.RowHeader;
import io.headwater.runtime.reconcile.recognize.TopicRow.Other;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tells the rows that this connector sent for some tables from all else in a topic. A record says so in its {@link
 * RowHeader}. One without that header, as version 0.2.1 wrote it, says so in its source block. Under
 * another connector's layout, the rows that it wrote before a hand-over count as this one's.
 *
 * @param peer null under Headwater's own layout
 * @param transformed whether transforms may have changed the records
 */
public record RowRecognizer(
        Set<Table> tables,
        int writer,
        Dialect dialect,
        SourceFinder sources,
        KeyDecoder keys,
        @Nullable PeerKeys peer,
        boolean transformed) {
    public TopicRow recognize(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return Other.NO_ROW;
        }
        RowHeader header = RowHeader.among(record.headers());
        return header == null ? withoutHeader(record) : withHeader(record, header);
    }

    /** Whether it is a tombstone, or a delete that a transform has emptied and JsonConverter has written as text. */
    public static boolean isEmpty(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        return value == null || (value.length == 4 && new String(value, UTF_8).equals("null"));
    }

    public boolean hasMark(ConsumerRecord<byte[], byte[]> record, int mark) {
        RowHeader header = RowHeader.among(record.headers());
        return header != null && header.writer() == writer && header.mark() == mark;
    }

    /** Whether a row of this connector's is too new to be of version 0.2.1, and has no header all the same. */
    public boolean hasLostItsHeader(ConsumerRecord<byte[], byte[]> row, long sinceMillis) {
        return transformed && row.timestamp() >= sinceMillis && RowHeader.among(row.headers()) == null;
    }

    private TopicRow withHeader(ConsumerRecord<byte[], byte[]> record, RowHeader header) {
        // A delete still needs its tombstone, unless the layout has none or a transform may be dropping those.
        boolean deleteIsLast = transformed || (peer != null && !peer.tombstones());
        if (!tables.contains(header.table()) || (header.delete() && deleteIsLast)) {
            return Other.NO_ROW;
        }
        if (header.writer() != writer) {
            return Other.FOREIGN;
        }
        Identity identity = header.identity();
        if (identity == null) {
            return decoded(record, header.table(), header.mark(), header.digest());
        }
        RowKey key =
                header.key() != null ? header.key() : new RowKey(header.table(), dialect.keyFields(), identity.parts());
        return new TopicRow.Own(key, identity, header.mark(), header.digest());
    }

    private TopicRow withoutHeader(ConsumerRecord<byte[], byte[]> record) {
        Table taken = peer == null || transformed ? null : peer.tablesByTopic().get(record.topic());
        if (taken != null) {
            TopicRow row = decoded(record, taken, 0, 0);
            return row instanceof TopicRow.Own ? row : Other.FOREIGN;
        }
        SourceFinder.Source source = sources.find(record);
        if (source == null) {
            // With no transform, a converter that writes keys as text would have shown our source too.
            return isEmpty(record)
                    ? Other.NO_ROW
                    : transformed || isBinary(record.key()) ? Other.UNREADABLE : Other.FOREIGN;
        }
        if (!tables.contains(source.table())) {
            return Other.NO_ROW;
        }
        return source.isOwn() ? decoded(record, source.table(), 0, 0) : Other.FOREIGN;
    }

    private TopicRow decoded(ConsumerRecord<byte[], byte[]> record, Table table, int mark, long digest) {
        RowKey key = peer == null ? keys.decode(table, record.key()) : peer.of(table, record);
        if (key == null) {
            return Other.UNREADABLE;
        }
        // Only a truncate record has a key of nulls.
        if (key.parts().stream().allMatch(Objects::isNull)) {
            return Other.NO_ROW;
        }
        Identity identity = key.fields().equals(dialect.keyFields()) ? new Identity(key.parts()) : null;
        return new TopicRow.Own(key, identity, mark, digest);
    }

    private static boolean isBinary(byte @Nullable [] key) {
        return key != null && IntStream.range(0, key.length).anyMatch(i -> key[i] >= 0 && key[i] < '\t');
    }
}
