package io.headwater.mongodb.client;

import com.mongodb.MongoCommandException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import io.headwater.model.Table;
import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonSlice;
import java.util.List;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/**
 * An aggregation that finds nothing unless its table is still the collection with this UUID. A view, or a collection that
 * has taken the name since, may hold documents that are not meant to be published under it. The driver has no such
 * option, so this sends the command itself, and reads one reply.
 */
record PinnedQuery(MongoClient client, Table table, BsonValue collectionUuid) {
    private static final int COLLECTION_UUID_MISMATCH = 361;

    enum Outcome {
        COMPLETE,
        /** The documents outgrew one reply, or were not all taken. */
        TOO_LARGE,
        OTHER_COLLECTION
    }

    /**
     * Hands each document to {@code takes}, until that returns false.
     *
     * @param most the number of documents that the pipeline can give at most
     */
    Outcome run(ClientSession session, List<BsonDocument> pipeline, int most, Predicate<BsonSlice> takes) {
        BsonDocument command = new BsonDocument("aggregate", new BsonString(table.name()))
                .append("pipeline", new BsonArray(pipeline))
                .append("cursor", new BsonDocument("batchSize", new BsonInt32(most + 1)))
                .append("collectionUUID", collectionUuid)
                .append(
                        "readConcern",
                        new BsonDocument("level", new BsonString("majority"))
                                .append("afterClusterTime", session.getOperationTime()));
        BsonSlice cursor;
        try {
            cursor = send(session, command).require("cursor");
        } catch (MongoCommandException e) {
            if (e.getCode() != COLLECTION_UUID_MISMATCH) {
                throw e;
            }
            return Outcome.OTHER_COLLECTION;
        }
        long open = cursor.require("id").number();
        if (open != 0) {
            send(
                    session,
                    new BsonDocument("killCursors", new BsonString(table.name()))
                            .append("cursors", new BsonArray(List.of(new BsonInt64(open)))));
        }
        int taken = 0;
        for (BsonFields document = cursor.require("firstBatch").fields(); document.next(); taken++) {
            if (!takes.test(document.value())) {
                return Outcome.TOO_LARGE;
            }
        }
        return open == 0 || taken == most ? Outcome.COMPLETE : Outcome.TOO_LARGE;
    }

    private BsonSlice send(ClientSession session, BsonDocument command) {
        MongoDatabase database = client.getDatabase(table.database());
        return BsonSlice.of(database.runCommand(session, command, database.getReadPreference(), RawBsonDocument.class));
    }
}
