package io.headwater.mongodb.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.layout.ServerEvent;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.value.BsonKeyText;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.spi.Event;
import io.headwater.spi.layout.LayoutName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts MongoDB's change events into the engine's {@link Event}s. */
public final class MongoEventReader {
    private static final Pattern BETWEEN_DATABASES = Pattern.compile("tmp\\w{5}\\.renameCollection.*");
    private static final int ID_SHOWN = 500;

    private final MongoConnection connection;
    private final MongoConfig settings;
    private final MongoSplitId splitId;
    private final UpdateLookups lookups;
    private final ShardKeys shardKeys;

    /** Null unless the pipeline is a view. */
    private final @Nullable ImageFilter view;

    private final boolean readsChangedPaths;
    private final LayoutName layout;
    private final boolean pathsNeedDocuments;
    private final TransactionIds transactions;
    private final Map<Table, Boolean> sendsDeletes = new HashMap<>();

    public MongoEventReader(MongoConnection connection, MongoSplitId splitId) {
        this.connection = connection;
        this.settings = connection.settings;
        this.splitId = splitId;
        MongoLookup lookup = new MongoLookup(connection);
        this.pathsNeedDocuments = UpdateDescription.needsDocuments(connection);
        this.shardKeys = new ShardKeys(connection, lookup);
        this.lookups = new UpdateLookups(connection, lookup, shardKeys);
        this.readsChangedPaths = settings.readsChangedPaths();
        this.layout = settings.layout.name();
        this.transactions = new TransactionIds(layout);
        this.view = settings.pipeline.isView() ? new ImageFilter(connection) : null;
    }

    /** Fetches the documents that the first events lack, and returns how many events are then ready to be read. */
    int lookUp(Collection<MongoEvent> events, int maxBytes) {
        return lookups.complete(events, view == null ? events.size() : view.complete(events, maxBytes), maxBytes);
    }

    /** The engine's event, or null if there is nothing to send. */
    @Nullable
    Event read(MongoEvent event, MongoPosition before, MongoPosition after) {
        Table table = event.table();
        if (event.operation.equals("rename")) {
            Table to = event.renamedTo();
            Predicate<Table> matters =
                    name -> settings.namespaces.captures(name) && bucketsLacking(event, name, before) > 0;
            Stream.of(table, to).forEach(this::forget);
            boolean replaces = event.described("dropTarget") != null;
            // Field rules follow a collection through every rename. One between databases comes from a scratch name.
            Table from = BETWEEN_DATABASES.matcher(table.name()).matches() ? Table.UNKNOWN : table;
            return new Event.Rename(
                    after, from, to, matters.test(table), matters.test(to), replaces, event.commitMillis());
        }
        if (event.documentKey != null
                ? !before.lacks(event.token, table, () -> event.key().id())
                : bucketsLacking(event, table, before) == 0) {
            return null;
        }
        if (event.documentKey != null && view != null) {
            List<Change> changes = changesToView(event, table);
            return changes.isEmpty() ? null : new Event.Write(after, changes);
        }
        if (event.documentKey != null) {
            // A lookup that was only to read the changed paths can be done without.
            return event.lookedUp && event.after == null && (settings.needsDocument(table) || shardKeys.moves(event))
                    ? withoutDocument(event, table, after)
                    : new Event.Write(after, changes(event, table));
        }
        forget(table);
        if (event.dropsCollection()) {
            return new Event.Drop(after, table, event.commitMillis(), !splitId.divides(table) || splitId.index() == 0);
        }
        return shardKeys.changesKeys(event, table)
                ? new Event.Rekey(
                        after, table, event.operation.equals("shardCollection") ? "was sharded" : "got a new shard key")
                : null;
    }

    /**
     * What must follow a drop that only some of this split's predecessors had sent, or null. The drop deletes also the
     * rows that those sent after it, and their changes do not come again.
     */
    Event.@Nullable Gap gapAfter(MongoEvent event, MongoPosition before, MongoPosition after) {
        if (before.sent().isEmpty() || !(event.dropsCollection() || event.operation.equals("rename"))) {
            return null;
        }
        Table table = event.table();
        int lacking = settings.namespaces.captures(table) ? bucketsLacking(event, table, before) : 0;
        return lacking > 0
                        && lacking < splitId.bucketsOf(table).size()
                        && settings.shared.onDrop() != HeadwaterConfig.OnDrop.ANNOUNCE
                ? new Event.Gap(after, table, "Table " + table + " lost its rows while its splits were changed.")
                : null;
    }

    private int bucketsLacking(MongoEvent event, Table table, MongoPosition before) {
        return before.bucketsLacking(event.token, table, splitId.bucketsOf(table));
    }

    private void forget(Table table) {
        connection.forgetShardKey(table);
        connection.uuids.forget(table);
        lookups.forget(table);
        sendsDeletes.remove(table);
    }

    /** Where no pre-image tells whether a document was in the view, it is deleted in case it was. */
    private List<Change> changesToView(MongoEvent event, Table table) {
        DocumentKey key = event.key();
        if (event.after == null) {
            boolean leaves = event.before != null || event.mayLeaveView || shardKeys.moves(event);
            return leaves && !event.wasOutsideView && !event.operation.equals("insert")
                    ? List.of(change(event, table, Operation.DELETE, key, event.before, null, null))
                    : List.of();
        }
        if (!event.wasOutsideView) {
            return changes(event, table);
        }
        Operation enters =
                settings.shared.operations().contains(Operation.CREATE) ? Operation.CREATE : Operation.UPDATE;
        return List.of(change(event, table, enters, shardKeys.keyAfter(event, key), null, event.after, null));
    }

    /**
     * An update whose lookup found nothing. Its document was since deleted, moved to another key or dropped with its
     * collection, or the pipeline hides it. If a delete is going to be sent, that stands for the update too.
     */
    private @Nullable Event withoutDocument(MongoEvent event, Table table, MongoPosition after) {
        if (event.before == null && settings.shared.requiresImages()) {
            // The engine stops at it.
            return new Event.Write(after, changes(event, table));
        }
        boolean mayBeHidden = settings.pipeline.filtersDocuments();
        if (mayBeHidden
                || !settings.shared.operations().contains(Operation.UPDATE)
                || sendsDeletes.computeIfAbsent(table, this::sendsDeletes)) {
            return shardKeys.moves(event) ? new Event.Write(after, changes(event, table)) : null;
        }
        DocumentKey key = event.key();
        // A flat record without a row would be a tombstone, and key fields outside _id are in the missing document.
        if (settings.records.flat() || settings.keysOutsideId(table)) {
            String id = BsonKeyText.json(key.id());
            return new Event.Notice(
                    after,
                    table,
                    "update-skipped",
                    "An update of " + id.substring(0, Math.min(id.length(), ID_SHOWN)) + " in " + table
                            + " has no record, because its document was gone before it could be read. To get every"
                            + " update, enable changeStreamPreAndPostImages on the collection.");
        }
        return new Event.Write(
                after, List.of(change(event, table, Operation.UPDATE, key, event.before, null, delta(event))));
    }

    private boolean sendsDeletes(Table table) {
        return settings.shared.operations().contains(Operation.DELETE)
                && !new PipelineTrial(connection).dropsAllDeletes(table);
    }

    private @Nullable Delta delta(MongoEvent event) {
        if (!readsChangedPaths || event.update == null) {
            return null;
        }
        BsonSlice update = settings.legacyUuids.convert(event.update);
        return pathsNeedDocuments
                ? new UpdateDescription(update, new DocumentPaths(event.after), new DocumentPaths(event.before)).delta()
                : new UpdateDescription(update).delta();
    }

    private List<Change> changes(MongoEvent event, Table table) {
        DocumentKey key = event.key();
        if (event.operation.equals("insert")) {
            return List.of(change(event, table, Operation.CREATE, key, null, event.after, null));
        }
        Change delete = null;
        if (event.operation.equals("delete") || shardKeys.moves(event)) {
            delete = change(event, table, Operation.DELETE, key, event.before, null, null);
        }
        if (delete != null) {
            return event.after == null
                    ? List.of(delete)
                    : List.of(
                            delete,
                            change(
                                    event,
                                    table,
                                    Operation.CREATE,
                                    shardKeys.keyAfter(event, key),
                                    null,
                                    event.after,
                                    null));
        }
        return List.of(change(event, table, Operation.UPDATE, key, event.before, event.after, delta(event)));
    }

    private Change change(
            MongoEvent event,
            Table table,
            Operation operation,
            DocumentKey key,
            @Nullable BsonSlice before,
            @Nullable BsonSlice after,
            @Nullable Delta delta) {
        return new Change(
                table,
                operation,
                key.identity(),
                key.shownWith(settings.legacyUuids),
                before == null ? null : settings.legacyUuids.convert(before),
                after == null ? null : settings.legacyUuids.convert(after),
                delta,
                event.origin(
                        transactions.of(event),
                        layout == LayoutName.HEADWATER
                                ? null
                                : new ServerEvent(event.raw, connection.shardKeyPattern(table))),
                event.bytes());
    }
}
