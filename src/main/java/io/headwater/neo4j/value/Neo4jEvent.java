package io.headwater.neo4j.value;

import io.headwater.model.Dialect;
import io.headwater.model.Origin;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Record;
import org.neo4j.driver.Value;
import org.neo4j.driver.Values;

/**
 * One row of {@code db.cdc.query}.
 *
 * @param id its change identifier
 * @param before null for a create
 * @param after null for a delete
 * @param details the map of {@link #DETAILS}, or the null value if that was not asked for
 */
public record Neo4jEvent(
        String id,
        Transaction transaction,
        long seq,
        @Nullable Entity before,
        @Nullable Entity after,
        Value details,
        int bytes) {

    /** The server picks out the columns: decoding its nested maps whole would cost more than all else we do. */
    public static final String COLUMNS = """
            WITH id, txId, seq, metadata, event, event.state.before AS before, event.state.after AS after,
                 event.operation = 'u' AND metadata.captureMode = 'DIFF' AS diff
            RETURN id, txId, seq, metadata.txCommitTime.epochMillis, metadata.executingUser,
                   metadata.authenticatedUser, CASE WHEN metadata.txMetadata <> {} THEN metadata.txMetadata END,
                   event.elementId, before IS NOT NULL, before.labels, before.properties,
                   after IS NOT NULL, after.labels, after.properties,
                   event.type, event.start, event.end, CASE WHEN diff THEN event {.labels, .keys} END
            """;

    /** One more column, with what only the official layout shows. */
    public static final String DETAILS = ", event {.keys, .start, .end, metadata: metadata}";

    public static final List<Dialect.SourceField> SOURCE_FIELDS = List.of(
            new Dialect.SourceField("seq", Dialect.Type.INTEGER),
            new Dialect.SourceField("user", Dialect.Type.TEXT),
            new Dialect.SourceField("authenticated_user", Dialect.Type.TEXT),
            new Dialect.SourceField("tx_metadata", Dialect.Type.JSON));

    private static final int ID = 0;
    private static final int TX_ID = 1;
    private static final int SEQ = 2;
    private static final int COMMIT_MILLIS = 3;
    private static final int USER = 4;
    private static final int AUTHENTICATED_USER = 5;
    private static final int METADATA = 6;
    private static final int ELEMENT_ID = 7;
    private static final int BEFORE = 8;
    private static final int AFTER = 11;
    private static final int TYPE = 14;
    private static final int START = 15;
    private static final int END = 16;
    private static final int DIFF = 17;
    private static final int DETAILS_COLUMN = 18;
    private static final int BYTES_PER_EVENT = 400;
    private static final Value NO_PROPERTIES = Values.value(Map.of());

    public record Transaction(long id, long commitMillis, String user, String authenticatedUser, Value metadata) {}

    public static Neo4jEvent of(Record row) {
        Transaction transaction = new Transaction(
                row.get(TX_ID).asLong(),
                row.get(COMMIT_MILLIS).asLong(),
                row.get(USER).asString(""),
                row.get(AUTHENTICATED_USER).asString(""),
                row.get(METADATA));
        Entity.Relationship relationship = row.get(TYPE).isNull()
                ? null
                : new Entity.Relationship(row.get(TYPE).asString(), end(row.get(START)), end(row.get(END)));
        Entity before = state(row, BEFORE, relationship);
        Entity after = state(row, AFTER, relationship);
        Value diff = row.get(DIFF);
        if (!diff.isNull() && before != null && after != null) {
            Set<String> labels = new TreeSet<>(Entity.sorted(diff.get("labels")));
            Entity changedFrom = before;
            before = partial(before, after, labels, diff.get("keys"));
            labels.removeAll(changedFrom.labels());
            labels.addAll(after.labels());
            after = partial(after, changedFrom, labels, diff.get("keys"));
        }
        int bytes = BYTES_PER_EVENT + weigh(before) + weigh(after) + PropertyValues.weigh(transaction.metadata());
        Value details = Values.NULL;
        if (row.size() > DETAILS_COLUMN) {
            details = row.get(DETAILS_COLUMN);
            bytes += PropertyValues.weigh(details);
        }
        return new Neo4jEvent(
                row.get(ID).asString(), transaction, row.get(SEQ).asLong(), before, after, details, bytes);
    }

    public String elementId() {
        return Objects.requireNonNull(after == null ? before : after).id();
    }

    /** Whether this is a DIFF update. */
    public boolean isPartial() {
        return after != null && after.partial();
    }

    public Origin origin() {
        Value metadata = transaction.metadata();
        io.headwater.model.value.Value walked = metadata.isNull() ? null : to -> PropertyValues.walk(metadata, to);
        return new Origin(
                transaction.commitMillis(),
                Long.toString(transaction.id()),
                Arrays.asList(seq, transaction.user(), transaction.authenticatedUser(), walked));
    }

    /** A state is three columns: whether it exists, its labels and its properties. */
    private static @Nullable Entity state(Record row, int column, Entity.@Nullable Relationship relationship) {
        if (!row.get(column).isTrue()) {
            return null;
        }
        Value properties = row.get(column + 2);
        return new Entity(
                row.get(ELEMENT_ID).asString(),
                Entity.sorted(row.get(column + 1)),
                relationship,
                properties.isNull() ? NO_PROPERTIES : properties,
                false);
    }

    /** All that a DIFF update tells of one side: its keys, and what changed, with null for what that side lacks. */
    private static Entity partial(Entity side, Entity other, Set<String> labels, Value keys) {
        Map<String, Value> known = keys(keys);
        other.properties().keys().forEach(name -> known.put(name, Values.NULL));
        known.putAll(side.properties().asMap(value -> value));
        return new Entity(side.id(), List.copyOf(labels), side.relationship(), Values.value(known), true);
    }

    private static Entity.Endpoint end(Value end) {
        return new Entity.Endpoint(
                end.get("elementId").asString(), Entity.sorted(end.get("labels")), keys(end.get("keys")));
    }

    /** A relationship's keys are a list of maps, and a node has such a list for each label. */
    private static Map<String, Value> keys(Value keys) {
        Map<String, Value> all = new HashMap<>();
        if (!keys.isNull()) {
            boolean byLabel = keys.hasType(NO_PROPERTIES.type());
            for (Value list : byLabel ? keys.values() : List.of(keys)) {
                list.values().forEach(key -> key.keys().forEach(name -> all.put(name, key.get(name))));
            }
        }
        return all;
    }

    private static int weigh(@Nullable Entity entity) {
        return entity == null ? 0 : entity.bytes();
    }
}
