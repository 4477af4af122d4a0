package io.headwater.mongodb.stream;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoServerException;
import com.mongodb.ReadConcern;
import com.mongodb.client.MongoCollection;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.client.ShardRemovals;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.ResumeToken;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** How far back a deployment's changes go. */
public record Oplog(MongoConnection connection) {
    private static final Table OPLOG = new Table("local", "oplog.rs");

    /** The first second from which a stream opens. Trying needs no further privilege, and works through mongos. */
    public BsonTimestamp earliest() {
        long lost = new ShardRemovals(connection)
                .latestIfReadable()
                .map(removal -> removal.time().getEpochSecond())
                .orElse(0L);
        long kept = Math.max(lost, connection.now().getValue() >>> 32) + 1;
        WidestStream stream = new WidestStream(connection);
        if (opensAt(stream, lost + 1)) {
            return new BsonTimestamp((lost + 1) << 32);
        }
        while (kept - lost > 1) {
            long middle = (lost + kept) / 2;
            if (opensAt(stream, middle)) {
                kept = middle;
            } else {
                lost = middle;
            }
        }
        return new BsonTimestamp(kept << 32);
    }

    private static boolean opensAt(WidestStream stream, long second) {
        try (ChangeStream.StreamCursor cursor = stream.tokens()
                .from(new BsonTimestamp(second << 32))
                .batchEvents(1)
                .waitMillis(10)
                .open()) {
            cursor.next();
            return true;
        } catch (MongoServerException e) {
            if (e.getCode() != MongoErrors.HISTORY_LOST) {
                throw e;
            }
            return false;
        }
    }

    /** The server lets any old token pass if its oplog is still whole, as that of a newly restored replica set is. */
    void checkHolds(MongoPosition position) {
        BsonTimestamp reached = ResumeToken.time(position.newestToken());
        if (position.wasReached()
                && oldest().filter(first -> first.compareTo(reached) > 0).isPresent()) {
            throw SourceException.positionLost(
                    "The oplog begins after it: the oplog has rolled over, or this is another"
                            + " replica set, such as one restored from a backup.");
        }
    }

    /** What the oplog would span when full, at the rate that it has been written, less the position's age. */
    public Optional<Duration> headroom(MongoPosition position) {
        return oldest().map(first -> {
            BsonDocument sizes = requireNonNull(entries()
                    .aggregate(List.of(
                            BsonDocument.parse("{$collStats: {storageStats: {}}}"),
                            BsonDocument.parse(
                                    "{$project: {size: '$storageStats.size', max: '$storageStats.maxSize'}}")))
                    .first());
            double room = Math.max(
                    1,
                    sizes.getNumber("max").doubleValue()
                            / Math.max(1, sizes.getNumber("size").doubleValue()));
            long now = connection.now().getTime();
            long span = (long) ((now - first.getTime()) * room);
            return Duration.ofSeconds(
                    Math.max(0, span - Math.max(0, now - position.time().getTime())));
        });
    }

    /** Known only on a replica set, to a user who may read its oplog. */
    private Optional<BsonTimestamp> oldest() {
        return connection.isSharded()
                ? Optional.empty()
                : MongoErrors.unlessRefused(this::firstEntry, Optional.empty());
    }

    private Optional<BsonTimestamp> firstEntry() {
        RawBsonDocument entry =
                entries().find().projection(new Document("ts", 1)).first();
        return Optional.ofNullable(entry).map(first -> first.getTimestamp("ts"));
    }

    private MongoCollection<RawBsonDocument> entries() {
        return connection.collection(OPLOG).withReadConcern(ReadConcern.LOCAL);
    }
}
