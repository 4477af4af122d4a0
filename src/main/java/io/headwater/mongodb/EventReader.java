package io.headwater.mongodb;

import com.mongodb.client.ClientSession;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Delta;
import io.headwater.engine.source.Event;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.Table;
import io.headwater.mongodb.bson.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/** Turns change events into the engine's. */
final class EventReader {
    private static final int MOST_LOOKUPS = 2048;

    private final Server server;
    private final MongoSettings settings;
    private final StreamShare share;
    private final Lookup lookup;
    private final ShardKeys shardKeys;
    private final boolean sendsChanges;
    private final Map<Table, Boolean> needsDocument = new HashMap<>();

    /** How many documents one round of lookups asks for. It follows their size. */
    private int lookups = 16;

    EventReader(Server server, StreamShare share) {
        this.server = server;
        this.settings = server.settings;
        this.share = share;
        this.lookup = new Lookup(server);
        this.shardKeys = new ShardKeys(server, lookup);
        this.sendsChanges = settings.sendsChanges();
    }

    static int bytes(ChangeEvent event) {
        return event.raw.size() + (event.lookedUp && event.after != null ? event.after.size() : 0);
    }

    /**
     * Fetches the documents that the first events lack, one query for each collection.
     *
     * @return how many events are then ready to be read
     */
    int lookUp(List<ChangeEvent> events, int maxBytes) {
        while (true) {
            Map<Table, List<ChangeEvent>> lacking = new HashMap<>();
            int ready = 0;
            int asked = 0;
            for (; ready < events.size() && asked < lookups; ready++) {
                ChangeEvent event = events.get(ready);
                if (lacksDocument(event)) {
                    lacking.computeIfAbsent(event.table(), table -> new ArrayList<>())
                            .add(event);
                    asked++;
                }
            }
            if (asked == 0) {
                return ready;
            }
            long allowance = asked == 1 ? Long.MAX_VALUE : 2L * maxBytes;
            long bytes = fetch(lacking, new BsonTimestamp(events.get(ready - 1).clusterTime), allowance);
            if (bytes <= allowance) {
                long fitting = (long) asked * maxBytes / Math.max(1, bytes);
                lookups = (int) Math.max(1, Math.min(fitting, Math.min(MOST_LOOKUPS, 4L * lookups)));
                return ready;
            }
            lookups = Math.max(1, asked / 4);
        }
    }

    private long fetch(Map<Table, List<ChangeEvent>> lacking, BsonTimestamp time, long allowance) {
        long bytes = 0;
        try (ClientSession session = server.sessionAfter(time)) {
            for (Map.Entry<Table, List<ChangeEvent>> table : lacking.entrySet()) {
                List<DocumentKey> keys = table.getValue().stream()
                        .map(event -> shardKeys.keyAfter(event, event.key()))
                        .toList();
                Lookup.Found found = lookup.forUpdates(session, table.getKey(), keys, allowance - bytes);
                bytes += found.bytes();
                if (bytes > allowance) {
                    break;
                }
                for (int i = 0; i < keys.size(); i++) {
                    table.getValue().get(i).after =
                            found.documents().get(keys.get(i).identity());
                    table.getValue().get(i).lookedUp = true;
                }
            }
        }
        return bytes;
    }

    private boolean lacksDocument(ChangeEvent event) {
        if (event.update == null || event.after != null || event.lookedUp) {
            return false;
        }
        return needsDocument.computeIfAbsent(event.table(), settings::needsDocument) || shardKeys.moves(event);
    }

    /** The engine's event, or null if there is nothing to send. */
    @Nullable
    Event read(ChangeEvent event, StreamPosition before, StreamPosition after) {
        Table table = event.table();
        if (event.operation.equals("rename")) {
            Table to = event.renamedTo();
            Predicate<Table> matters =
                    name -> settings.namespaces.captures(name) && share.owns(name) && before.lacks(event.token, name);
            Stream.of(table, to).forEach(server::forgetShardKey);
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
        server.forgetShardKey(table);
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
