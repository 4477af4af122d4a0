package io.headwater.mongodb.stream;

import com.mongodb.MongoException;
import com.mongodb.MongoExecutionTimeoutException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import io.headwater.model.SourceException;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.client.ShardRemovals;
import io.headwater.mongodb.client.SigningKey;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.ResumeToken;
import io.headwater.mongodb.position.StreamLabel;
import io.headwater.mongodb.value.BsonSlice;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks that a stream that opens at a position will miss nothing, in the cases that the server lets pass: a removed
 * shard, and a position from another deployment or from after a backup.
 *
 * <p>The server's own check of a resume token is of no use here. It fails whenever the new stream's scope or filter
 * leaves the token's event out, and it says nothing until a later event comes.
 */
public final class GapCheck {
    private static final Logger LOG = LoggerFactory.getLogger(GapCheck.class);

    /** No member's clock is this far behind an event that the deployment has already shown. */
    private static final long CLOCK_TOLERANCE_SECONDS = 900;

    /** The server reads ahead of the event that it answers with, which takes long where an old one has few successors. */
    private static final long LAST_EVENT_MILLIS = 5000;

    private final MongoConnection connection;
    private final StreamLabel label;
    private @Nullable String outOfReach;

    GapCheck(MongoConnection connection, StreamLabel label) {
        this.connection = connection;
        this.label = label;
    }

    /** Throws if the position is lost. */
    void check(MongoPosition position) {
        new ShardRemovals(connection).checkNoneSince(position.time());
        new Oplog(connection).checkHolds(position);
        String token = position.newestToken();
        if (position.wasReached()) {
            new SigningKey(connection).checkExistedAt(ResumeToken.time(token));
        }
        // The label describes only the position's own token, not one inherited from a former stream.
        boolean sameScope = token.equals(position.data()) && label.hasScopeOf(position);
        if (lacksEvent(token, sameScope, UnaryOperator.identity()) || lacksLastEvent(position)) {
            throw SourceException.positionLost("MongoDB does not know its resume token: the change that it names"
                    + " is not in the oplog, as after a restore or on another deployment.");
        }
    }

    /**
     * An idle position is only a time, which a restored server accepts. But an oplog that reaches back to the last event
     * must have it. A router is not asked, since it would wait for every shard to scan all that followed.
     */
    private boolean lacksLastEvent(MongoPosition position) {
        String event = position.lastEvent();
        if (event == null || event.equals(outOfReach) || connection.isSharded()) {
            return false;
        }
        try {
            return lacksEvent(event, label.hasScopeOf(position), stream -> stream.timeoutMillis(LAST_EVENT_MILLIS));
        } catch (MongoException e) {
            if (!(e instanceof MongoSocketReadTimeoutException || e instanceof MongoExecutionTimeoutException)
                    && MongoErrors.classify(e).kind() != SourceException.Kind.POSITION_LOST) {
                throw e;
            }
            outOfReach = event;
            return false;
        }
    }

    /** Asks an unfiltered stream that is sure to cover the collection: of the same scope, or else of the deployment. */
    private boolean lacksEvent(String token, boolean sameScope, UnaryOperator<ChangeStream> limited) {
        String collection = ResumeToken.collection(token).orElse(null);
        if (collection == null) {
            return false;
        }
        BsonTimestamp time = ResumeToken.time(token);
        if ((time.getValue() >>> 32) - (connection.now().getValue() >>> 32) > CLOCK_TOLERANCE_SECONDS) {
            return true;
        }
        List<BsonDocument> stages = stages(time, collection);
        try {
            ChangeStream stream =
                    sameScope ? StreamPipeline.watch(connection, stages) : connection.watch(null, null, stages);
            String first = firstToken(from(time, limited.apply(stream)), time);
            return first == null || !ResumeToken.time(first).equals(time) || !first.contains(collection);
        } catch (MongoServerException e) {
            // Hosted services refuse with codes of their own, so any lasting refusal may be a missing privilege.
            if (sameScope || MongoErrors.classify(e).kind() != SourceException.Kind.FATAL) {
                throw e;
            }
            LOG.info(
                    "Resuming by cluster time. The position may come from another choice of collections, and the user"
                            + " may not watch the whole deployment to look for its change (error {}).",
                    e.getCode());
            return false;
        }
    }

    /** For validation: opens the stream that a check opens, without waiting for what it shows. */
    public static void tryOut(MongoConnection connection) {
        BsonTimestamp now = connection.now();
        from(now, StreamPipeline.watch(connection, stages(now, "0".repeat(32))))
                .open()
                .close();
    }

    private static List<BsonDocument> stages(BsonTimestamp time, String collection) {
        return List.of(
                Aggregates.match(Filters.or(
                                Filters.regex("_id._data", collection),
                                Filters.gt("clusterTime", time),
                                Filters.eq("operationType", "invalidate")))
                        .toBsonDocument(),
                Aggregates.project(Projections.include("_id")).toBsonDocument());
    }

    private static ChangeStream from(BsonTimestamp time, ChangeStream stream) {
        return stream.expanded().from(time).batchEvents(1);
    }

    /** The token of a stream's first event, or null if the stream gets past a time without one. */
    static @Nullable String firstToken(ChangeStream stream, BsonTimestamp until) {
        try (ChangeStream.StreamCursor cursor = stream.waitMillis(200).open()) {
            while (true) {
                List<BsonSlice> events = cursor.next();
                if (!events.isEmpty()) {
                    return events.get(0).require("_id").require("_data").text();
                }
                String scanned = cursor.scannedTo();
                if (scanned != null && ResumeToken.time(scanned).compareTo(until) > 0) {
                    return null;
                }
            }
        }
    }
}
