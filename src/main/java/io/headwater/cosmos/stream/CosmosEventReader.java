package io.headwater.cosmos.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.config.DeleteMarks;
import io.headwater.cosmos.value.CosmosRow;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.ItemIdentity;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.Dialect.SourceField;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.transaction.TransactionConfig;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the items of either change feed into one container's changes.
 *
 * @param namesTransactions whether changes have a {@code tx_id}
 * @param asGiven for the official layout: rows keep their system properties, and an origin holds its item
 */
public record CosmosEventReader(
        Table table, PartitionKey key, DeleteMarks marks, boolean namesTransactions, boolean asGiven) {
    public static final Dialect DIALECT = new Dialect(
            "cosmos",
            List.of("partition_key", "id"),
            List.of("id"),
            List.of(
                    new SourceField("lsn", Dialect.Type.INTEGER),
                    new SourceField("ts", Dialect.Type.INTEGER),
                    new SourceField("etag", Dialect.Type.TEXT),
                    new SourceField("ttl_expired", Dialect.Type.BOOLEAN)),
            true);

    public static CosmosEventReader of(ContainerMetadata container, CosmosConfig config) {
        Table table = new Table(config.database(), container.name());
        // An event that is inserted with a mark, such as a ttl, is an event all the same.
        boolean outbox = new OutboxConfig(config.settings()).has(table);
        return new CosmosEventReader(
                table,
                PartitionKey.of(container.keyPaths()),
                outbox ? DeleteMarks.parse("") : config.deleteMarks().of(table),
                new TransactionConfig(config.settings()).enabled(),
                new RecordConfig(config.settings()).peerLayout() != null);
    }

    /** The fields that this reader looks at. */
    public ItemProjection projection() {
        return ItemProjection.with(
                Stream.concat(key.paths().stream(), marks.paths().stream()).toList());
    }

    /** An item of the latest-version feed, which is a row of a snapshot or an update. */
    public CosmosEvent latest(FeedItem item, Operation operation) {
        return written(item, operation, null);
    }

    /** An entry of the all-versions feed. The service gives {@code previous} to some accounts only. */
    public CosmosEvent version(FeedItem item) {
        JsonNode metadata = item.metadata();
        FeedItem.ItemState previous = item.previous();
        Value before = previous.fields().has("id") ? row(previous) : null;
        String type = metadata.path("operationType").asText();
        if (type.equals("delete")) {
            JsonNode fields = before == null ? key.identityFieldsOfDelete(metadata) : previous.fields();
            boolean expired = metadata.path("timeToLiveExpired").asBoolean();
            return entry(item, fields, Operation.DELETE, before, null, expired);
        }
        return written(item, type.equals("create") ? Operation.CREATE : Operation.UPDATE, before);
    }

    private CosmosEvent written(FeedItem item, Operation operation, @Nullable Value before) {
        Value row = row(item.current());
        JsonNode fields = item.current().fields();
        return marks.areOn(fields)
                ? entry(item, fields, Operation.DELETE, before == null ? row : before, null, null)
                : entry(item, fields, operation, before, row, null);
    }

    private Value row(FeedItem.ItemState state) {
        return asGiven ? state.row().withSystemProperties() : state.row();
    }

    private CosmosEvent entry(
            FeedItem item,
            JsonNode fields,
            Operation operation,
            @Nullable Value before,
            @Nullable Value after,
            @Nullable Boolean expired) {
        String id = fields.path("id").textValue();
        long lsn = item.lsn();
        if (id == null || lsn <= 0) {
            throw unknownFormat(id == null ? "id" : "LSN");
        }
        Identity identity = Identity.of(key.text(fields), ItemIdentity.escapeId(id));
        Value identityFields = visitor -> new CosmosRow(key.identityFields(fields)).walk(visitor);
        // A transaction lies within one partition key value, and the LSNs of different partitions are unrelated.
        String transaction = namesTransactions && operation != Operation.READ
                ? table.name() + ":" + identity.parts().get(0) + ":" + lsn
                : null;
        Origin origin = origin(lsn, transaction, item, expired);
        return new CosmosEvent(
                lsn, new Change(table, operation, identity, identityFields, before, after, null, origin, item.bytes()));
    }

    private Origin origin(long lsn, @Nullable String transaction, FeedItem item, @Nullable Boolean expired) {
        JsonNode current = item.current().fields();
        JsonNode written = current.path("_ts");
        return new Origin(
                item.commitSeconds() * 1000,
                transaction,
                Arrays.asList(
                        lsn,
                        written.isNumber() ? written.asLong() : null,
                        current.path("_etag").textValue(),
                        expired),
                asGiven ? item : null);
    }

    private SourceException unknownFormat(String missing) {
        return SourceException.fatal("The change feed of " + table + " gave an item with no " + missing
                + ". Check that cosmos.endpoint is an account of the API for NoSQL.");
    }
}
