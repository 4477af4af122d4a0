package io.headwater.mongodb.stream;

import com.mongodb.MongoCommandException;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.client.MongoLookup;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;

/** Tells when an event changes a document's shard key, or a whole collection's. */
record ShardKeys(MongoConnection connection, MongoLookup lookup) {
    /** Whether an update changed the shard key. If that moves the document to another shard, the server says so itself. */
    boolean moves(MongoEvent event) {
        if (!connection.isSharded()) {
            return false;
        }
        DocumentKey key = event.key();
        return !keyAfter(event, key).identity().equals(key.identity());
    }

    DocumentKey keyAfter(MongoEvent event, DocumentKey key) {
        if (!connection.isSharded()) {
            return key;
        }
        Collection<String> shardKey = lookup.shardKey(event.table(), List.of(key));
        if (event.update != null) {
            return new UpdateDescription(event.update).applyTo(key, shardKey);
        }
        BsonSlice document = event.after != null ? event.after : event.unfilteredAfter;
        return document == null ? key : DocumentKey.ofDocument(document, shardKey);
    }

    /** A key within {@code _id} changes no record's key, and nor does sharding a collection that is still empty. */
    boolean changesKeys(MongoEvent event, Table table) {
        Function<String, List<String>> paths = name -> Optional.ofNullable(event.described(name))
                .map(key -> MongoConnection.outsideId(key.decode().asDocument()))
                .orElse(List.of());
        return !paths.apply("shardKey").equals(paths.apply("oldShardKey")) && !wasEmpty(table, event.clusterTime);
    }

    private boolean wasEmpty(Table table, long clusterTime) {
        Document find = new Document("find", table.name())
                .append("projection", new Document("_id", 1))
                .append("limit", 1)
                .append("singleBatch", true)
                .append(
                        "readConcern",
                        new Document("level", "snapshot").append("atClusterTime", new BsonTimestamp(clusterTime)));
        try {
            return connection
                    .client
                    .getDatabase(table.database())
                    .runCommand(find, BsonDocument.class)
                    .getDocument("cursor")
                    .getArray("firstBatch")
                    .isEmpty();
        } catch (MongoCommandException e) {
            // The server keeps past states for five minutes by default, and none from before a resharding. Without that
            // state, assume that the collection had rows.
            if (e.getCode() != MongoErrors.SNAPSHOT_UNAVAILABLE && MongoErrors.isOutage(e)) {
                throw e;
            }
            return false;
        }
    }
}
