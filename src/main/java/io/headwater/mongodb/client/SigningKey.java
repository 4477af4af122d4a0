package io.headwater.mongodb.client;

import io.headwater.model.SourceException;
import java.time.Duration;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonTimestamp;

/**
 * Tells any user that a deployment is younger than a position. With access control, each reply names the key that signs
 * its cluster time, and a key's id is the cluster time at which it was made.
 */
public record SigningKey(MongoConnection connection) {
    /** A deployment makes each key but its first 90 days ahead of its use. */
    private static final Duration MADE_AHEAD = Duration.ofDays(60);

    /** Throws if a stream cannot have reached this time on this deployment. */
    public void checkExistedAt(BsonTimestamp reached) {
        BsonDocument none = new BsonDocument();
        long made = connection
                .command("hello")
                .getDocument("$clusterTime", none)
                .getDocument("signature", none)
                .getNumber("keyId", new BsonInt64(0))
                .longValue();
        if (new BsonTimestamp(made).compareTo(reached) > 0
                && (connection.now().getValue() >>> 32) - (reached.getValue() >>> 32) < MADE_AHEAD.toSeconds()) {
            throw SourceException.positionLost(
                    "This deployment was set up after it, as is one that was restored from a backup.");
        }
    }
}
