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

/**
 * A removed shard takes its oplog with it. MongoDB 8.0 refuses a stream from before the removal, but older ones open it
 * without that shard's changes.
 */
public record ShardRemovals(MongoConnection connection) {
    static final String CONSEQUENCE = " after it, and took its oplog with it. Keep the connector running and caught up"
            + " while a shard is removed.";

    private static final Table CHANGELOG = new Table("config", "changelog");

    public record Removal(String shard, Instant time) {}

    public void checkNoneSince(BsonTimestamp time) {
        latestIfReadable()
                .filter(removal -> removal.time.getEpochSecond() >= time.getValue() >>> 32)
                .ifPresent(removal -> {
                    throw SourceException.positionLost(
                            "A shard (" + removal.shard + ") was removed at " + removal.time + "," + CONSEQUENCE);
                });
    }

    /** Throws if the user may not read the changelog, unless the server notices a removal by itself. */
    public Optional<Removal> latestIfReadable() {
        try {
            return latest();
        } catch (MongoServerException e) {
            if (MongoErrors.isOutage(e)) {
                throw e;
            }
            if (!connection.isAtLeast(ServerRelease.V8_0)) {
                throw SourceException.fatal("The user may not read config.changelog (error " + e.getCode()
                        + "), so before MongoDB 8.0 a removed shard would leave a silent gap. Grant find on that"
                        + " collection, or on Atlas the role read@config, and restart the task.");
            }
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
