package io.headwater.mongodb.stream;

import com.mongodb.MongoSocketReadTimeoutException;
import io.headwater.model.SourceException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Gets a stream through a long stretch of the oplog that has little for it. The server answers only with a full batch or
 * at the oplog's end, so such a read can time out at every attempt. From a timeout until it has caught up, the stream
 * therefore goes in steps, each of which ends at the first event of any kind after some seconds of the oplog. Where the
 * user may see no such event, only waiting helps, so each timeout also doubles the next.
 *
 * <p>This outlives a feed, which is opened anew after a failure.
 */
public final class SlowScan {
    /** What an event past a step's end has as its {@code operationType}. Only its token is left of it. */
    static final String MILESTONE = "headwaterMilestone";

    private static final int LARGEST_BATCH = 512;

    record ScanStep(BsonTimestamp end, int batchEvents, long timeoutMillis) {}

    /** Zero unless the stream goes in steps. */
    private long timeoutMillis;

    private long stepSeconds;
    private @Nullable BsonTimestamp end;
    private long eventsInStep;

    /**
     * The server scans on to fill a batch, also past the step's end. So batches stay small beside what the step has
     * brought so far.
     */
    synchronized @Nullable ScanStep step(BsonTimestamp position, Supplier<BsonTimestamp> now) {
        if (timeoutMillis > 0 && end == null) {
            BsonTimestamp next = new BsonTimestamp(position.getValue() + (stepSeconds << 32));
            timeoutMillis = next.compareTo(now.get()) < 0 ? timeoutMillis : 0;
            end = next;
            eventsInStep = 0;
        }
        if (timeoutMillis == 0 || end == null) {
            return null;
        }
        int batch = 1;
        while (batch < LARGEST_BATCH && batch * 16L <= eventsInStep) {
            batch *= 8;
        }
        return new ScanStep(end, batch, timeoutMillis);
    }

    /** An empty reply means that the server has reached the oplog's end. */
    synchronized void replied(int events) {
        eventsInStep += events;
        timeoutMillis = events == 0 ? 0 : timeoutMillis;
    }

    synchronized void endStep() {
        end = null;
    }

    /** Notes a read that failed after so long, and returns what to throw. */
    synchronized RuntimeException failed(RuntimeException error, long millis) {
        if (!(error instanceof MongoSocketReadTimeoutException)) {
            return error;
        }
        if (timeoutMillis == 0) {
            stepSeconds = Math.max(1, TimeUnit.MILLISECONDS.toSeconds(millis) / 8);
        }
        timeoutMillis = 2 * Math.max(timeoutMillis, millis);
        end = null;
        return SourceException.outage("MongoDB did not answer in time. Check the network. In case the server is"
                + " scanning a long oplog with few changes to capture, the stream goes on in short steps, and waits "
                + TimeUnit.MILLISECONDS.toSeconds(timeoutMillis) + " s for each.");
    }
}
