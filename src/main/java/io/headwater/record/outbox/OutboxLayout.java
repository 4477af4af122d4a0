package io.headwater.record.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.RowKey;
import io.headwater.model.SourceException;
import io.headwater.model.value.JsonText;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.Payload;
import io.headwater.record.layout.RecordLayout;
import io.headwater.record.schema.HeapSizes;
import io.headwater.record.schema.Sizes;
import io.headwater.record.transaction.TransactionHeaders;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns each insert into an outbox table into one event, after the field rules. Nothing else has a record. */
public final class OutboxLayout implements RecordLayout {
    private static final int ID_SHOWN = 200;

    /** Covers the schema that JsonConverter puts around a text. */
    private static final int SCHEMA_BYTES = 64;

    /**
     * What the connector's other records decide for events too.
     *
     * @param bytes whether values are bytes, as under {@code record.format=json}
     * @param isTaken whether a topic is the connector's own, for its status, its transactions or a table
     */
    public record Surroundings(String prefix, boolean bytes, Predicate<String> isTaken, SizeCheck size) {}

    /** Throws if a record is too large to send. */
    @FunctionalInterface
    public interface SizeCheck {
        void require(Change change, String key, long keyAtMost, Payload payload, @Nullable Headers headers);
    }

    private final String tableTopic;
    private final OutboxConfig config;
    private final OutboxTopic template;
    private final FieldFilter filter;
    private final Surroundings surroundings;
    private final JsonText json = new JsonText();

    /** @param tableTopic the topic that the table would have if it were no outbox */
    public OutboxLayout(String tableTopic, OutboxConfig config, FieldFilter filter, Surroundings surroundings) {
        this.tableTopic = tableTopic;
        this.config = config;
        this.template = new OutboxTopic(config.text(OutboxConfig.TOPIC));
        this.filter = filter;
        this.surroundings = surroundings;
    }

    @Override
    public String topic() {
        return tableTopic;
    }

    @Override
    public int rowCount(Change change) {
        // A table that has become an outbox may still have a snapshot in progress.
        boolean inserts = change.operation() == Operation.CREATE
                || (change.operation() == Operation.READ && !config.skipsSnapshotOf(change.table()));
        String mark = config.text(OutboxConfig.MARK);
        // The mark is looked for before the field rules, so that none of them can make events vanish.
        return inserts
                        && (mark.isEmpty()
                                || OutboxRow.of(requireNonNull(change.after()), json)
                                        .has(mark))
                ? 1
                : 0;
    }

    @Override
    public void write(Change change, int mark, List<Message> messages) {
        if (rowCount(change) == 0) {
            return;
        }
        OutboxRow row = OutboxRow.of(filter.row(requireNonNull(change.after())), json);
        String id = idOf(row);
        requireRulesHold(change, row, id);
        try {
            messages.add(event(change, row, id));
        } catch (MalformedEventException malformed) {
            messages.add(deadLetter(change, row, id, requireNonNull(malformed.getMessage())));
        }
    }

    private String idOf(OutboxRow row) {
        String field = config.text(OutboxConfig.ID);
        return row.text(
                row.has(field) ? field : config.settings().dialect().ownFields().get(0));
    }

    /** A payload that is text often holds JSON, in which a rule for one of its fields would hide nothing. */
    private void requireRulesHold(Change change, OutboxRow row, String id) {
        String payload = config.text(OutboxConfig.PAYLOAD);
        if (row.isOpaque(payload) && filter.touches(List.of(payload)) && !filter.hides(List.of(payload))) {
            throw SourceException.fatal(describe(change, id) + " has text or bytes in " + payload + ", which the field"
                    + " rules for paths beneath it cannot reach. Remove those rules, or limit them to other tables, or"
                    + " mask all of " + payload + ". Then restart the task.");
        }
    }

    private static String describe(Change change, String id) {
        String shown = id.substring(0, Math.min(id.length(), ID_SHOWN)).replaceAll("\\p{Cntrl}", "?");
        return "The event " + shown + " of " + change.table();
    }

    private Message event(Change change, OutboxRow row, String id) {
        String topic = template.name(surroundings.prefix, row::text);
        if (surroundings.isTaken.test(topic) || topic.equals(config.text(OutboxConfig.DEAD_LETTERS))) {
            throw new MalformedEventException("its topic would be one that the connector has for other records");
        }
        Headers headers = new ConnectHeaders().addString("id", id);
        String type = config.text(OutboxConfig.TYPE);
        if (row.has(type)) {
            headers.addString("type", row.text(type));
        }
        String key = row.text(config.text(OutboxConfig.KEY));
        return message(change, topic, key, row.textOrBytes(config.text(OutboxConfig.PAYLOAD)), headers);
    }

    private Message deadLetter(Change change, OutboxRow row, String id, String why) {
        String topic = config.text(OutboxConfig.DEAD_LETTERS);
        if (topic.isEmpty()) {
            throw SourceException.fatal(describe(change, id) + " is malformed: " + why
                    + ". The feed holds it as it was inserted, so changing the row does not help. Correct "
                    + OutboxConfig.TOPIC + ", outbox.field.* or the field rules, or set " + OutboxConfig.DEAD_LETTERS
                    + " to send such rows there. Then restart the task.");
        }
        Headers headers = new ConnectHeaders().addString("id", id).addString("error", why);
        return message(change, topic, id, row.whole(), headers);
    }

    private Message message(Change change, String topic, String key, Object content, Headers own) {
        Object value = surroundings.bytes && content instanceof String text ? text.getBytes(UTF_8) : content;
        Schema schema = value instanceof String ? Schema.OPTIONAL_STRING_SCHEMA : Schema.OPTIONAL_BYTES_SCHEMA;
        Payload payload = new Payload(schema, value, Sizes.atMost(value) + SCHEMA_BYTES, HeapSizes.of(value));
        Headers headers = TransactionHeaders.addTo(own, change.origin());
        surroundings.size.require(change, key, Sizes.atMost(key) + SCHEMA_BYTES, payload, headers);
        return Message.of(topic, Schema.OPTIONAL_STRING_SCHEMA, key, payload, headers);
    }

    @Override
    public void repair(Change change, RowKey key, List<Message> messages) {
        throw neverReconciled();
    }

    @Override
    public RowKey key(Change change) {
        throw neverReconciled();
    }

    @Override
    public List<String> keyFields() {
        return List.of();
    }

    private static IllegalStateException neverReconciled() {
        return new IllegalStateException("An outbox is never reconciled");
    }
}
