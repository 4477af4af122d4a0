package io.headwater.audit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.headwater.model.SourceException;
import io.headwater.record.layout.Message;
import io.headwater.spi.layout.PeerLayout;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives the same key and digest for the record that a row should have, and for the one that a topic has. It decodes the
 * value, and so checks what the row header only claims. A key is the topic, a space, and the record's key as JSON.
 */
final class RecordDecoder {
    /** The digest of a record that stands in for a row that was too large. */
    static final long REFERENCE = 0;

    private final ConverterJson keys;
    private final ConverterJson values;
    private final RowDigests digests;
    private final boolean flat;
    private final UnaryOperator<JsonNode> rowIn;

    RecordDecoder(AuditedConnector audited) {
        this.keys = new ConverterJson(audited.settings(), "key.converter");
        this.values = new ConverterJson(audited.settings(), "value.converter");
        this.digests = new RowDigests(audited.records().typed());
        this.flat = audited.records().flat();
        PeerLayout peer = audited.records().peerLayout();
        this.rowIn = peer == null ? value -> flat ? value : value.path("after") : requireNonNull(peer.rowReader());
    }

    String key(Message message) {
        return message.topic() + " " + keys.ofEngine(message.topic(), message.keySchema(), message.key());
    }

    long digest(Message message) {
        return digests.of(rowIn.apply(values.ofEngine(message.topic(), message.valueSchema(), message.value())));
    }

    String key(ConsumerRecord<byte[], byte[]> record) {
        return record.topic() + " " + decode(keys, record, record.key());
    }

    JsonNode value(ConsumerRecord<byte[], byte[]> record) {
        return decode(values, record, record.value());
    }

    boolean isTruncation(JsonNode value) {
        return !flat && value.path("op").asText().equals("t");
    }

    /** Or a tombstone. */
    boolean isDelete(JsonNode value) {
        return value.isNull() || rowIn.apply(value).isNull();
    }

    long digest(ConsumerRecord<byte[], byte[]> record, JsonNode value) {
        return record.headers().lastHeader("headwater.oversize") == null ? digests.of(rowIn.apply(value)) : REFERENCE;
    }

    private static JsonNode decode(
            ConverterJson codec, ConsumerRecord<byte[], byte[]> record, byte @Nullable [] bytes) {
        JsonNode node;
        try {
            node = bytes == null ? NullNode.getInstance() : codec.ofTopic(record.topic(), record.headers(), bytes);
        } catch (RuntimeException e) {
            // A converter's message may quote the record.
            throw SourceException.fatal(where(record) + " cannot be read by the " + codec.setting() + ", which threw "
                    + e.getClass().getName() + ". Check that it is the converter that wrote the topic, and that its"
                    + " options and its registry are right for this machine.");
        }
        if (node == null) {
            throw SourceException.fatal(where(record) + " is not JSON. If the workers' own " + codec.setting()
                    + " wrote it, add that setting and its options to a copy of the config.");
        }
        return node;
    }

    private static String where(ConsumerRecord<byte[], byte[]> record) {
        return "The record at offset " + record.offset() + " of " + record.topic() + "-" + record.partition();
    }
}
