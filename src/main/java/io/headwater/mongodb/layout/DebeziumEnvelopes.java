package io.headwater.mongodb.layout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.TransactionOrder;
import io.headwater.model.value.Value;
import io.headwater.mongodb.config.MongoLayoutConfig;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.DriverJson;
import io.headwater.mongodb.value.JsonStyle;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.schema.TrustedStruct;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerRecord;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;

/** Builds Debezium's keys, envelopes and headers for all of a task's tables. On the poll thread. */
final class DebeziumEnvelopes {
    private static final String VERSION =
            requireNonNullElse(DebeziumEnvelopes.class.getPackage().getImplementationVersion(), "unknown");

    private final DriverJson keys = new DriverJson(JsonStyle.RELAXED, false);
    private final DriverJson documents = new DriverJson(JsonStyle.STRICT, false);
    private final DriverJson updates = new DriverJson(JsonStyle.RELAXED, true);
    private final String prefix;
    private final boolean showsBefore;
    private final boolean changesOnly;
    private final boolean tombstones;
    private final Headers context = new ConnectHeaders();

    DebeziumEnvelopes(MongoLayoutConfig config) {
        HeadwaterConfig settings = config.settings();
        prefix = settings.text(RecordConfig.TOPIC_PREFIX);
        showsBefore = config.is(MongoLayoutConfig.BEFORE);
        changesOnly = settings.updates() == HeadwaterConfig.Updates.CHANGES;
        tombstones = config.is(MongoLayoutConfig.TOMBSTONES);
        if (config.is(MongoLayoutConfig.CONTEXT_HEADERS)) {
            context.addString("__debezium.context.connectorLogicalName", prefix)
                    .addString("__debezium.context.taskId", Integer.toString(settings.taskIndex()))
                    .addString("__debezium.context.connectorName", "mongodb")
                    .addString("__debezium.context.runId", UUID.randomUUID().toString());
        }
    }

    /** For a table whose schemas' names begin with this. */
    PeerFormat format(String namespace) {
        Schema keySchema = DebeziumSchemas.key(namespace);
        Schema envelope = DebeziumSchemas.envelope(namespace);
        return new PeerFormat() {
            @Override
            public String keySpelling(Change change) {
                return keys.writeKey(((DocumentKey) change.identityFields()).id());
            }

            @Override
            public void write(Change change, @Nullable String id, List<PeerRecord> records) {
                Struct key = new Struct(keySchema).put("id", requireNonNull(id));
                records.add(
                        new PeerRecord(keySchema, key, envelope, value(envelope, change), context.duplicate(), null));
                if (tombstones && change.operation() == Operation.DELETE) {
                    records.add(new PeerRecord(keySchema, key, null, null, context.duplicate(), null));
                }
            }
        };
    }

    private Struct value(Schema envelope, Change change) {
        Delta delta = change.delta();
        return new TrustedStruct(envelope)
                .with("before", showsBefore ? document(change.before()) : null)
                .with("after", changesOnly && delta != null ? null : document(change.after()))
                .with("updateDescription", delta == null ? null : description(delta))
                .with("source", source(change))
                .with("op", change.operation().code())
                .with("ts_ms", System.currentTimeMillis())
                .with("transaction", transaction(change.origin()));
    }

    private static @Nullable Struct transaction(Origin origin) {
        TransactionOrder order = origin.order();
        return order == null
                ? null
                : new Struct(DebeziumSchemas.TRANSACTION)
                        .put("id", origin.transaction())
                        .put("total_order", order.total())
                        .put("data_collection_order", order.inTable());
    }

    private @Nullable String document(@Nullable Value row) {
        return row == null ? null : documents.write(row);
    }

    private Struct description(Delta delta) {
        List<String> removed =
                delta.removed().stream().map(UpdatedPaths::dotted).toList();
        List<Struct> truncated = delta.truncated().stream()
                .map(cut -> new Struct(DebeziumSchemas.TRUNCATED_ARRAY)
                        .put("field", UpdatedPaths.dotted(cut.path()))
                        .put("size", cut.size()))
                .toList();
        return new TrustedStruct(DebeziumSchemas.UPDATE_DESCRIPTION)
                .put("removedFields", removed.isEmpty() ? null : removed)
                .put("updatedFields", updates.write(UpdatedPaths.updatedFields(delta)))
                .put("truncatedArrays", truncated.isEmpty() ? null : truncated);
    }

    private Struct source(Change change) {
        Origin origin = change.origin();
        long millis = origin.commitMillis();
        TrustedStruct source = new TrustedStruct(DebeziumSchemas.SOURCE)
                .with("version", VERSION)
                .with("connector", "mongodb")
                .with("name", prefix)
                .with("ts_ms", millis)
                .with("db", change.table().database())
                .with("ts_us", millis * 1000)
                .with("ts_ns", millis * 1_000_000)
                .with("collection", change.table().name());
        BsonSlice event = ServerEvent.of(change).event();
        if (event == null) {
            // Debezium leaves the field to its default for all but snapshot rows.
            return source.with("ord", -1).with("snapshot", change.operation() == Operation.READ ? "true" : null);
        }
        String transaction = origin.transaction();
        if (transaction != null) {
            int colon = transaction.lastIndexOf(':');
            source.with("lsid", transaction.substring(0, colon))
                    .with("txnNumber", Long.parseLong(transaction.substring(colon + 1)));
        }
        return source.with("ord", (int) event.require("clusterTime").number())
                .with("wallTime", event.get("wallTime") == null ? null : millis);
    }
}
