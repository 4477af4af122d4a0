package io.headwater.mongodb.client;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoNamespace;
import com.mongodb.client.internal.MongoClientImpl;
import com.mongodb.internal.TimeoutSettings;
import com.mongodb.internal.client.model.AggregationLevel;
import com.mongodb.internal.operation.AggregateOperation;
import com.mongodb.internal.operation.AggregateResponseBatchCursor;
import io.headwater.mongodb.value.BsonSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * A request for a change stream, sent as the aggregation that it is. The driver's {@code watch} decodes each event three
 * times, and after an error resumes by a token, with no check for a gap. Its public cursors of aggregations hide how far
 * the server has scanned, so this runs the driver's own operation.
 */
public final class ChangeStream {
    private static final BsonString WHEN_AVAILABLE = new BsonString("whenAvailable");

    private final MongoClientImpl client;
    private final MongoNamespace namespace;
    private final AggregationLevel level;
    private final BsonDocument options = new BsonDocument();
    private final List<BsonDocument> pipeline = new ArrayList<>();
    private TimeoutSettings timeouts;
    private boolean retries;
    private @Nullable Integer batchEvents;

    /** Of a collection; without one, of a database; without that, of the deployment. */
    ChangeStream(
            MongoClientImpl client, @Nullable String database, @Nullable String collection, List<BsonDocument> stages) {
        this.client = client;
        namespace = new MongoNamespace(
                Objects.requireNonNullElse(database, "admin"), Objects.requireNonNullElse(collection, "$cmd"));
        level = collection == null ? AggregationLevel.DATABASE : AggregationLevel.COLLECTION;
        if (database == null) {
            options.put("allChangesForCluster", BsonBoolean.TRUE);
        }
        pipeline.add(new BsonDocument("$changeStream", options));
        pipeline.addAll(stages);
        // A connection string's timeoutMS would end an aggregation's cursor. For a stream it limits each reply.
        TimeoutSettings given = client.getTimeoutSettings();
        timeouts = given.withTimeout(null, TimeUnit.MILLISECONDS)
                .withReadTimeoutMS(Objects.requireNonNullElse(given.getTimeoutMS(), given.getReadTimeoutMS()));
        retries = client.getSettings().getRetryReads();
    }

    public ChangeStream from(BsonTimestamp time) {
        options.put("startAtOperationTime", time);
        return this;
    }

    public ChangeStream after(BsonDocument token) {
        options.put("startAfter", token);
        return this;
    }

    public ChangeStream expanded() {
        options.put("showExpandedEvents", BsonBoolean.TRUE);
        return this;
    }

    public ChangeStream withPostImages() {
        options.put("fullDocument", WHEN_AVAILABLE);
        return this;
    }

    public ChangeStream withPreImages() {
        options.put("fullDocumentBeforeChange", WHEN_AVAILABLE);
        return this;
    }

    public ChangeStream batchEvents(int most) {
        batchEvents = most;
        return this;
    }

    /** How long the server waits for an event, once it has reached the oplog's end. */
    public ChangeStream waitMillis(long millis) {
        timeouts = timeouts.withMaxAwaitTimeMS(millis);
        return this;
    }

    /** A reply that takes longer fails with {@link com.mongodb.MongoSocketReadTimeoutException}. */
    public ChangeStream timeoutMillis(long millis) {
        timeouts = timeouts.withReadTimeoutMS(Math.min(millis, Integer.MAX_VALUE));
        retries = false;
        return this;
    }

    /** Throws what the server has against this stream, without reading from it. */
    public void tryOut() {
        batchEvents(0).open().close();
    }

    public StreamCursor open() {
        MongoClientSettings settings = client.getSettings();
        AggregateOperation<BsonSlice> aggregate = new AggregateOperation<>(
                        namespace, pipeline, new BsonSliceCodec(), level, settings.getMaxAdaptiveRetries())
                .batchSize(batchEvents)
                .retryReads(retries);
        return new StreamCursor((AggregateResponseBatchCursor<BsonSlice>) client.getOperationExecutor()
                .withTimeoutSettings(timeouts)
                .execute(aggregate, settings.getReadPreference(), settings.getReadConcern()));
    }

    /** An open change stream. It does not resume after an error. Any thread may close it. */
    public static final class StreamCursor implements AutoCloseable {
        private final AggregateResponseBatchCursor<BsonSlice> replies;

        private StreamCursor(AggregateResponseBatchCursor<BsonSlice> replies) {
            this.replies = replies;
        }

        /** The events of the server's next reply. */
        public List<BsonSlice> next() {
            List<BsonSlice> events = replies.tryNext();
            return events == null ? List.of() : events;
        }

        /** The {@code _data} of the token up to which the last reply has all events. */
        public @Nullable String scannedTo() {
            BsonDocument token = replies.getPostBatchResumeToken();
            return token == null ? null : token.getString("_data").getValue();
        }

        @Override
        public void close() {
            replies.close();
        }
    }
}
