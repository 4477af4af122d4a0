package io.headwater.mongodb;

import io.headwater.engine.source.Change;
import io.headwater.engine.source.Delta;
import io.headwater.engine.source.Event;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Table;
import io.headwater.mongodb.bson.Slice;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns change events into the engine's. */
final class EventReader {
    private final Server server;
    private final MongoSettings settings;
    private final StreamShare share;
    private final UpdateLookups lookups;
    private final ShardKeys shardKeys;
    private final boolean sendsChanges;

    EventReader(Server server, StreamShare share) {
        this.server = server;
        this.settings = server.settings;
        this.share = share;
        Lookup lookup = new Lookup(server);
        this.shardKeys = new ShardKeys(server, lookup);
        this.lookups = new UpdateLookups(server, lookup, shardKeys);
        this.sendsChanges = settings.sendsChanges();
    }

    static int bytes(ChangeEvent event) {
        return event.raw.size() + (event.lookedUp && event.after != null ? event.after.size() : 0);
    }

    /** Fetches the documents that the first events lack, and returns how many events are then ready to be read. */
    int lookUp(Collection<ChangeEvent> events, int maxBytes) {
        return lookups.complete(events, maxBytes);
    }

    /** The engine's event, or null if there is nothing to send. */
    @Nullable
    Event read(ChangeEvent event, StreamPosition before, StreamPosition after) {
        Table table = event.table();
        if (event.operation.equals("rename")) {
            Table to = event.renamedTo();
            Predicate<Table> matters =
                    name -> settings.namespaces.captures(name) && share.owns(name) && before.lacks(event.token, name);
            Stream.of(table, to).forEach(this::forget);
            boolean replaces = event.described("dropTarget") != null;
            return matters.test(table) || matters.test(to)
                    ? new Event.Rename(
                            after, table, to, matters.test(table), matters.test(to), replaces, event.commitMillis())
                    : null;
        }
        if (!before.lacks(event.token, table)) {
            return null;
        }
        if (event.documentKey != null) {
            List<Change> changes = changes(event, table);
            return changes.isEmpty() ? null : new Event.Write(after, changes);
        }
        forget(table);
        if (event.operation.equals("drop")) {
            return new Event.Drop(after, table, event.commitMillis());
        }
        return shardKeys.changesKeys(event, table)
                ? new Event.Rekey(
                        after,
                        table,
                        event.operation.equals("shardCollection") ? "was sharded" : "got a new shard key",
                        event.commitMillis())
                : null;
    }

    private void forget(Table table) {
        server.forgetShardKey(table);
        lookups.forget(table);
    }

    private List<Change> changes(ChangeEvent event, Table table) {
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
        // It was since deleted or moved to another key, and that event follows; or the pipeline hides it.
        if (event.lookedUp && event.after == null) {
            return List.of();
        }
        Delta delta = sendsChanges && event.update != null ? new UpdateDescription(event.update).delta() : null;
        return List.of(change(event, table, Operation.UPDATE, key, event.before, event.after, delta));
    }

    private static Change change(
            ChangeEvent event,
            Table table,
            Operation operation,
            DocumentKey key,
            @Nullable Slice before,
            @Nullable Slice after,
            @Nullable Delta delta) {
        return new Change(table, operation, key.identity(), key, before, after, delta, event.origin(), bytes(event));
    }
}
