package io.headwater.mongodb.client;

import com.mongodb.MongoServerException;
import com.mongodb.ReadPreference;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import java.time.Instant;
import java.util.Optional;
import org.bson.BsonTimestamp;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A removed shard takes its oplog with it. MongoDB 8.0 refuses a stream from before the removal, but older ones open it
 * without that shard's changes.
 */
public record ShardRemovals(MongoConnection connection) {
    static final String CONSEQUENCE = " after it, and took its oplog with it. Keep the connector running and caught up"
            + " while a shard is removed.";

    private static final Table CHANGELOG = new Table("config", "changelog");
    private static final Logger LOG = LoggerFactory.getLogger(ShardRemovals.class);

    public record Removal(String shard, Instant time) {}

    public void checkNoneSince(BsonTimestamp time) {
        latestIfReadable()
                .filter(removal -> removal.time.getEpochSecond() >= time.getValue() >>> 32)
                .ifPresent(removal -> {
                    throw SourceException.positionLost(
                            "A shard (" + removal.shard + ") was removed at " + removal.time + "," + CONSEQUENCE);
                });
    }

    public Optional<Removal> latestIfReadable() {
        try {
            return latest();
        } catch (MongoServerException e) {
            if (MongoErrors.isOutage(e)) {
                throw e;
            }
            LOG.warn(
                    "The user may not read config.changelog (error {}), so before MongoDB 8.0 a removed shard would go"
                            + " unnoticed. Grant find on that collection.",
                    e.getCode());
            return Optional.empty();
        }
    }

    /** Needs {@code find} on {@link #CHANGELOG}. */
    public Optional<Removal> latest() {
        if (!connection.isSharded()) {
            return Optional.empty();
        }
        return Optional.ofNullable(connection
                        .collection(CHANGELOG)
                        .withReadPreference(ReadPreference.primary())
                        .find(Filters.eq("what", "removeShard"))
                        .sort(Sorts.descending("time"))
                        .first())
                .map(entry -> new Removal(
                        entry.getDocument("details").getString("shard").getValue(),
                        Instant.ofEpochMilli(entry.getDateTime("time").getValue())));
    }
}
