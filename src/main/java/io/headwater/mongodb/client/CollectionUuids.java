package io.headwater.mongodb.client;

import com.mongodb.client.ListCollectionsIterable;
import com.mongodb.client.model.Filters;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Tells which collection has a name on a sharded cluster. */
public final class CollectionUuids {
    private record TableSighting(BsonValue uuid, BsonTimestamp time) {}

    private final MongoConnection connection;
    private final Map<Table, TableSighting> firstSeen = new ConcurrentHashMap<>();

    CollectionUuids(MongoConnection connection) {
        this.connection = connection;
    }

    /** Null if there is no such collection, or if it is unsharded and the user may not list collections. */
    public @Nullable BsonValue of(Table table) {
        BsonDocument sharded = connection.shardedEntry(table);
        return sharded != null
                ? sharded.get("uuid")
                : listed(table.database(), Filters.eq("name", table.name())).get(table);
    }

    /** A time, as early as is known, by which a table's present collection had its name. */
    public BsonTimestamp namedBy(Table table) {
        BsonValue uuid = of(table);
        if (uuid == null) {
            return connection.now();
        }
        TableSighting known = firstSeen.get(table);
        if (known != null && known.uuid.equals(uuid)) {
            return known.time;
        }
        // The whole database is noted, so that its other tables get this time too, and not a later one each.
        Map<Table, BsonValue> present = listed(table.database(), Filters.empty());
        present.put(table, uuid);
        BsonTimestamp now = connection.now();
        present.forEach((name, its) ->
                firstSeen.merge(name, new TableSighting(its, now), (old, seen) -> old.uuid.equals(its) ? old : seen));
        return now;
    }

    public void forget(Table table) {
        firstSeen.remove(table);
    }

    private Map<Table, BsonValue> listed(String database, Bson filter) {
        ListCollectionsIterable<BsonDocument> listing = connection
                .client
                .getDatabase(database)
                .listCollections(BsonDocument.class)
                .filter(Filters.and(filter, Filters.exists("info.uuid")));
        Map<Table, BsonValue> uuids = new HashMap<>();
        // The privilege is optional.
        for (BsonDocument found :
                MongoErrors.unlessRefused(() -> listing.into(new ArrayList<>()), List.<BsonDocument>of())) {
            uuids.put(
                    new Table(database, found.getString("name").getValue()),
                    found.getDocument("info").getBinary("uuid"));
        }
        return uuids;
    }
}
