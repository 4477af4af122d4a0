package io.headwater.mongodb.stream;

import com.mongodb.client.ClientSession;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.stream.PinnedLookups.PinnedTable;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.spi.PageSize;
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
    /** Half of what one reply can hold. */
    private static final int MOST_ROUND_BYTES = 8 << 20;

    /** @param bytes above the allowance if the round was given up */
    private record Round(Map<MongoEvent, @Nullable BsonSlice> documents, long bytes) {}

    private final MongoConnection connection;
    private final PinnedLookups lookup;
    private final ShardKeys shardKeys;
    private final boolean pathsNeedDocuments;
    private final Map<Table, Boolean> needsDocument = new HashMap<>();
    private final PageSize roundSize = new PageSize(16, 2048);

    UpdateLookups(MongoConnection connection, MongoLookup lookup, ShardKeys shardKeys) {
        this.connection = connection;
        this.lookup = new PinnedLookups(connection, lookup);
        this.shardKeys = shardKeys;
        this.pathsNeedDocuments = UpdateDescription.needsDocuments(connection);
    }

    /** Looks up the documents that the first events lack, and returns how many are then ready: {@code most} or fewer. */
    int complete(Collection<MongoEvent> events, int most, int maxBytes) {
        while (true) {
            Map<PinnedTable, List<MongoEvent>> lacking = new HashMap<>();
            int ready = 0;
            int asked = 0;
            int limit = roundSize.limit();
            long newest = 0;
            boolean holdsRound = false;
            for (MongoEvent event : events) {
                if (ready == most) {
                    break;
                }
                holdsRound |= event.lookedUp;
                if (lacksDocument(event)) {
                    if (holdsRound || asked == limit) {
                        break;
                    }
                    lacking.computeIfAbsent(
                                    new PinnedTable(event.table(), event.collectionUuid()), table -> new ArrayList<>())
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
            Round round = fetch(lacking, new BsonTimestamp(newest), allowance);
            long bytes = round.bytes();
            if (bytes <= allowance) {
                lacking.values().stream().flatMap(List::stream).forEach(event -> {
                    event.after = round.documents().get(event);
                    event.lookedUp = true;
                });
                roundSize.adapt(asked, bytes, Math.min(maxBytes, MOST_ROUND_BYTES));
                return ready;
            }
            roundSize.shrink(asked);
        }
    }

    void forget(Table table) {
        needsDocument.remove(table);
        lookup.forget(table);
    }

    /** One query for each collection. */
    private Round fetch(Map<PinnedTable, List<MongoEvent>> lacking, BsonTimestamp time, long allowance) {
        Map<MongoEvent, @Nullable BsonSlice> documents = new HashMap<>();
        long bytes = 0;
        try (ClientSession session = connection.sessionAfter(time)) {
            for (Map.Entry<PinnedTable, List<MongoEvent>> entry : lacking.entrySet()) {

                List<MongoEvent> events = entry.getValue();
                BsonTimestamp since = new BsonTimestamp(events.get(events.size() - 1).clusterTime);
                List<DocumentKey> keys = events.stream()
                        .map(event -> shardKeys.keyAfter(event, event.key()))
                        .toList();
                MongoLookup.Found found = lookup.find(session, entry.getKey(), since, keys, allowance - bytes);
                if (found.bytes() > allowance - bytes) {
                    return new Round(Map.of(), Long.MAX_VALUE);
                }
                bytes += found.bytes();
                for (int i = 0; i < keys.size(); i++) {
                    documents.put(
                            events.get(i), found.documents().get(keys.get(i).identity()));
                }
            }
        }
        return new Round(documents, bytes);
    }

    private boolean lacksDocument(MongoEvent event) {
        boolean updates = event.update != null || event.unfilteredAfter != null;
        if (!updates || event.after != null || event.lookedUp || event.isOutsideView) {
            return false;
        }
        return needsDocument.computeIfAbsent(event.table(), connection.settings::needsDocument)
                || shardKeys.moves(event)
                || (pathsNeedDocuments && event.update != null && new UpdateDescription(event.update).hasDottedPath());
    }
}
