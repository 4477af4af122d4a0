package io.headwater.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.headwater.record.layout.Message;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Makes entries of the records that rows should have, and of those that the topics do have. */
final class AuditEntryFactory {
    private final Codec keys;
    private final Codec values;
    private final Digests digests;
    private final Truncations truncations;
    private final Consumer<AuditEntry> out;

    AuditEntryFactory(AuditedConnector audited, Truncations truncations, Consumer<AuditEntry> out) {
        this.keys = new Codec(audited.settings(), "key.converter");
        this.values = new Codec(audited.settings(), "value.converter");
        this.digests = new Digests(audited.records().typed(), audited.records().flat());
        this.truncations = truncations;
        this.out = out;
    }

    void row(Message message) {
        long digest =
                digests.of(digests.rowIn(values.ofEngine(message.topic(), message.valueSchema(), message.value())));
        out.accept(
                new AuditEntry(key(message), AuditEntry.EntryKind.ROW, digest, AuditEntry.RecordLocation.NONE, 0, 0));
    }

    void changed(Message message) {
        out.accept(new AuditEntry(key(message), AuditEntry.EntryKind.CHANGED, 0, AuditEntry.RecordLocation.NONE, 0, 0));
    }

    void record(ConsumerRecord<byte[], byte[]> record) {
        AuditEntry.RecordLocation location =
                new AuditEntry.RecordLocation(record.partition(), record.offset(), record.timestamp());
        long keyBytes = record.key() == null ? 0 : Digests.of(record.key());
        String key = record.topic() + " " + decode(keys, record, record.key());
        JsonNode value = decode(values, record, record.value());
        int table = truncations.numberOf(digests.flat() ? NullNode.getInstance() : value.path("source"));
        JsonNode row = digests.rowIn(value);
        if (!digests.flat() && value.path("op").asText().equals("t")) {
            truncations.add(table, location);
        } else if (value.isNull() || row.isNull()) {
            out.accept(new AuditEntry(key, AuditEntry.EntryKind.DELETE, 0, location, table, keyBytes));
        } else if (record.headers().lastHeader("headwater.oversize") != null) {
            out.accept(new AuditEntry(key, AuditEntry.EntryKind.REFERENCE, 0, location, table, keyBytes));
        } else {
            out.accept(new AuditEntry(key, AuditEntry.EntryKind.RECORD, digests.of(row), location, table, keyBytes));
        }
    }

    private String key(Message message) {
        return message.topic() + " " + keys.ofEngine(message.topic(), message.keySchema(), message.key());
    }

    private static JsonNode decode(Codec codec, ConsumerRecord<byte[], byte[]> record, byte @Nullable [] bytes) {
        JsonNode node;
        try {
            node = bytes == null ? NullNode.getInstance() : codec.ofTopic(record.topic(), record.headers(), bytes);
        } catch (RuntimeException e) {
            // A converter's message may quote the record.
            throw new AuditException(where(record) + " cannot be read by the " + codec.setting() + ", which threw "
                    + e.getClass().getName() + ". Check that it is the converter that wrote the topic, and that its"
                    + " options and its registry are right for this machine.");
        }
        if (node == null) {
            throw new AuditException(where(record) + " is not JSON. If the workers' own " + codec.setting()
                    + " wrote it, add that setting and its options to a copy of the config.");
        }
        return node;
    }

    private static String where(ConsumerRecord<byte[], byte[]> record) {
        return "The record at offset " + record.offset() + " of " + record.topic() + "-" + record.partition();
    }
}
