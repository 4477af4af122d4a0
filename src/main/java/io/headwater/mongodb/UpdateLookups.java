package io.headwater.mongodb;

import com.mongodb.client.ClientSession;
import io.headwater.engine.source.Table;
import io.headwater.mongodb.bson.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the documents that update events lack, in rounds of about one batch's bytes. A round begins only when the
 * documents of the last one have been handed on, so memory holds one round, however many updates wait.
 */
final class UpdateLookups {
    private static final int MOST_LOOKUPS = 2048;

    private final Server server;
    private final Lookup lookup;
    private final ShardKeys shardKeys;
    private final Map<Table, Boolean> needsDocument = new HashMap<>();

    /** How many documents one round asks for. It follows their size. */
    private int lookups = 16;

    UpdateLookups(Server server, Lookup lookup, ShardKeys shardKeys) {
        this.server = server;
        this.lookup = lookup;
        this.shardKeys = shardKeys;
    }

    /** Completes the first events, and returns how many are then ready to be read. */
    int complete(Collection<ChangeEvent> events, int maxBytes) {
        while (true) {
            Map<Table, List<ChangeEvent>> lacking = new HashMap<>();
            int ready = 0;
            int asked = 0;
            long newest = 0;
            boolean holdsRound = false;
            for (ChangeEvent event : events) {
                holdsRound |= event.lookedUp;
                if (lacksDocument(event)) {
                    if (holdsRound || asked == lookups) {
                        break;
                    }
                    lacking.computeIfAbsent(event.table(), table -> new ArrayList<>())
                            .add(event);
                    asked++;
                }
                newest = event.clusterTime;
                ready++;
            }
            if (asked == 0) {
                return ready;
            }
            long allowance = asked == 1 ? Long.MAX_VALUE : 2L * maxBytes;
            long bytes = fetch(lacking, new BsonTimestamp(newest), allowance);
            if (bytes <= allowance) {
                long fitting = (long) asked * maxBytes / Math.max(1, bytes);
                lookups = (int) Math.max(1, Math.min(fitting, Math.min(MOST_LOOKUPS, 4L * lookups)));
                return ready;
            }
            lookups = Math.max(1, asked / 4);
        }
    }

    void forget(Table table) {
        needsDocument.remove(table);
    }

    /** One query for each collection. The events get their documents only if all of them fit the allowance. */
    private long fetch(Map<Table, List<ChangeEvent>> lacking, BsonTimestamp time, long allowance) {
        Map<ChangeEvent, @Nullable Slice> documents = new HashMap<>();
        long bytes = 0;
        try (ClientSession session = server.sessionAfter(time)) {
            for (Map.Entry<Table, List<ChangeEvent>> table : lacking.entrySet()) {
                List<DocumentKey> keys = table.getValue().stream()
                        .map(event -> shardKeys.keyAfter(event, event.key()))
                        .toList();
                Lookup.Found found = lookup.forUpdates(session, table.getKey(), keys, allowance - bytes);
                bytes += found.bytes();
                if (bytes > allowance) {
                    return bytes;
                }
                for (int i = 0; i < keys.size(); i++) {
                    documents.put(
                            table.getValue().get(i),
                            found.documents().get(keys.get(i).identity()));
                }
            }
        }
        documents.forEach((event, document) -> {
            event.after = document;
            event.lookedUp = true;
        });
        return bytes;
    }

    private boolean lacksDocument(ChangeEvent event) {
        if (event.update == null || event.after != null || event.lookedUp) {
            return false;
        }
        return needsDocument.computeIfAbsent(event.table(), server.settings::needsDocument) || shardKeys.moves(event);
    }
}
