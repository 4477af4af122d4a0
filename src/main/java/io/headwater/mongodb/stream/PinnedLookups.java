package io.headwater.mongodb.stream;

import com.mongodb.client.ClientSession;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.headwater.model.Table;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.value.DocumentKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.conversions.Bson;

/**
 * Looks documents up only in the collection in which they were updated, since one that has taken its name may be under
 * other field rules. A lookup therefore goes by UUID. But on a sharded cluster, resharding or moving a collection gives
 * the same documents a new UUID, and only the events that follow the update tell that from a drop or a rename.
 */
final class PinnedLookups {
    record PinnedTable(Table table, BsonValue uuid) {}

    private final MongoConnection connection;
    private final MongoLookup lookup;
    private final Map<PinnedTable, BsonValue> laterUuids = new HashMap<>();
    private final Set<PinnedTable> gone = new HashSet<>();

    PinnedLookups(MongoConnection connection, MongoLookup lookup) {
        this.connection = connection;
        this.lookup = lookup;
    }

    /** @param since a time at which the collection had this name and UUID */
    MongoLookup.Found find(
            ClientSession session, PinnedTable pinned, BsonTimestamp since, List<DocumentKey> keys, long allowance) {
        Table table = pinned.table();
        while (true) {
            BsonValue uuid = laterUuids.getOrDefault(pinned, pinned.uuid());
            MongoLookup.Found found = lookup.forUpdates(session, table, uuid, keys, allowance);
            if (!found.otherCollection() || !connection.isSharded() || gone.contains(pinned)) {
                return found;
            }
            BsonValue present = connection.uuids.of(table);
            if (hasLostItsName(pinned, since)) {
                return found;
            }
            if (present == null || present.equals(uuid)) {
                MongoLookup.Found byName = lookup.forUpdates(session, table, null, keys, allowance);
                return hasLostItsName(pinned, since) ? found : byName;
            }
            laterUuids.put(pinned, present);
        }
    }

    void forget(Table table) {
        lookup.forget(table);
        laterUuids.keySet().removeIf(pinned -> pinned.table().equals(table));
        gone.removeIf(pinned -> pinned.table().equals(table));
    }

    /** Reads ahead, up to the present, for a drop or a rename. It waits for the cluster's quietest member. */
    private boolean hasLostItsName(PinnedTable pinned, BsonTimestamp since) {
        BsonTimestamp now = connection.now();
        Bson replaces = Filters.and(
                Filters.in("operationType", "drop", "rename"),
                Filters.or(names("ns", pinned.table()), names("to", pinned.table())));
        ChangeStream ahead = StreamPipeline.watch(
                connection, List.of(Aggregates.match(replaces).toBsonDocument()));
        if (GapCheck.firstToken(ahead.from(since), now) == null) {
            return false;
        }
        gone.add(pinned);
        return true;
    }

    private static Bson names(String field, Table table) {
        return Filters.and(Filters.eq(field + ".db", table.database()), Filters.eq(field + ".coll", table.name()));
    }
}
