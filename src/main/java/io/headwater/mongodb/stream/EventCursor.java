package io.headwater.mongodb.stream;

import com.mongodb.MongoException;
import com.mongodb.MongoServerException;
import com.mongodb.ServerCursor;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.model.changestream.FullDocument;
import com.mongodb.client.model.changestream.FullDocumentBeforeChange;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.position.ResumeToken;
import io.headwater.mongodb.position.StreamLabel;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.spi.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/**
 * Reads a change stream, joining split events and continuing after invalidations. It opens at its position's cluster
 * time and skips the events up to the position's token, so it resumes exactly even if the scope, filter or options have
 * changed since that was stored.
 */
public final class EventCursor {
    private static final int BATCH_EVENTS = 2048;
    private static final long IDLE_WAIT_MILLIS = 1000;

    /** A chunk waits for the stream to answer, so the stream answers sooner while chunks are being read. */
    private static final long SNAPSHOT_WAIT_MILLIS = 20;

    /** Only an empty reply ends the last transaction of a stream that falls idle. */
    private static final long TRANSACTION_WAIT_MILLIS = 100;

    /** An idle member writes a no-op every 10 to 20 s, so a stream that is caught up has a position no older than this. */
    private static final long IDLE_AGE_MILLIS = 30_000;

    /** The options that a cursor was opened with. It is reopened when they change. */
    private record CursorMode(
            long waitMillis, boolean images, boolean collated, boolean large, SlowScan.@Nullable ScanStep step) {}

    private final MongoConnection connection;
    private final MongoSplitId splitId;
    private final BooleanSupplier snapshotting;
    private final List<BsonSlice> fragments = new ArrayList<>();
    private final PrePostImages images;
    private final Collations collations;
    private final GapCheck gaps;
    private final SlowScan slowScan;
    private final WidestStream widest;
    private final long idleWaitMillis;
    private MongoPosition position;
    private @Nullable BsonDocument afterInvalidate;
    private boolean skipping;
    private boolean metLargeEvent;
    private @Nullable ServerCursor checked;
    private @Nullable CursorMode mode;
    private volatile @Nullable MongoChangeStreamCursor<BsonSlice> cursor;

    public EventCursor(
            MongoConnection connection,
            MongoSplitId splitId,
            MongoPosition from,
            BooleanSupplier snapshotting,
            SlowScan slowScan) {
        this.connection = connection;
        this.splitId = splitId;
        this.snapshotting = snapshotting;
        this.idleWaitMillis =
                connection.settings.records.transactions().enabled() ? TRANSACTION_WAIT_MILLIS : IDLE_WAIT_MILLIS;
        this.slowScan = slowScan;
        this.widest = new WidestStream(connection);
        this.position = from;
        StreamLabel label = StreamLabel.of(
                connection.settings.namespaces,
                StreamPipeline.stages(connection, splitId, StreamPipeline.shaping(connection, false, false)));
        this.images = new PrePostImages(connection, label, from);
        this.collations = new Collations(connection);
        this.gaps = new GapCheck(connection, label);
    }

    String filter() {
        return images.filter();
    }

    /** The position after all events that {@link #next} has returned. */
    MongoPosition position() {
        return position;
    }

    /**
     * For {@link Batch#readUpToMillis}, after a reply without events. Such a reply can also mean that the server is
     * still scanning a backlog of which the filter has kept nothing.
     */
    long scannedUpToMillis() {
        long millis = (position.time().getValue() >>> 32) * 1000;
        // The worker's clock only saves an idle stream from querying the server's time, which is what decides.
        boolean behind = System.currentTimeMillis() - millis > IDLE_AGE_MILLIS
                && (connection.now().getValue() >>> 32) * 1000 - millis > IDLE_AGE_MILLIS;
        return behind ? millis : Batch.CAUGHT_UP;
    }

    /** The events of the server's next reply. */
    List<MongoEvent> next() {
        images.readFrom(position);
        CursorMode wanted = wantedMode();
        long start = System.nanoTime();
        MongoChangeStreamCursor<BsonSlice> open;
        BsonSlice first;
        try {
            open = open(wanted);
            first = open.tryNext();
        } catch (MongoServerException e) {
            if (e.getCode() != MongoErrors.TOO_LARGE || wanted.large) {
                throw e;
            }
            metLargeEvent = true;
            return next();
        } catch (MongoException e) {
            throw slowScan.failed(e, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        }
        // The driver also replaces the server's cursor by itself, after an error that it takes to be resumable.
        if (checked == null || !checked.equals(open.getServerCursor())) {
            gaps.check(position);
            checked = open.getServerCursor();
        }
        if (wanted.step != null) {
            slowScan.replied(first == null ? 0 : 1 + open.available());
        }
        return read(first, open);
    }

    private List<MongoEvent> read(@Nullable BsonSlice first, MongoChangeStreamCursor<BsonSlice> open) {
        List<MongoEvent> events = new ArrayList<>();
        skipping = false;
        for (BsonSlice raw = first; raw != null; raw = open.available() > 0 ? open.next() : null) {
            MongoEvent event = whole(new MongoEvent(raw));
            if (event == null) {
                continue;
            }
            if (event.operation.equals(SlowScan.MILESTONE)) {
                close();
                slowScan.endStep();
                position = position.reachingMark(ResumeToken.markBefore(event.token), filter());
                skipping = true;
                return events;
            }
            if (event.operation.equals("invalidate")) {
                // The watched collection or database is gone. A stream can resume past that only from the
                // invalidation's token.
                close();
                moveAfter(event);
                afterInvalidate = event.raw.require("_id").decode().asDocument();
                return events;
            }
            if ((events.isEmpty() && event.token.compareTo(position.data()) <= 0)
                    || (event.documentKey == null && !StreamPipeline.isStructural(event.operation))) {
                skipping = true;
                continue;
            }
            events.add(event);
            boolean beginsImages = images.beginAt(event);
            if (collations.beginAt(event) || beginsImages) {
                moveAfter(event);
                return events;
            }
        }
        if (!events.isEmpty()) {
            moveAfter(events.get(events.size() - 1));
        }
        BsonDocument scanned = open.getResumeToken();
        if (fragments.isEmpty() && scanned != null) {
            moveToHighWaterMark(scanned.getString("_data").getValue());
        }
        return events;
    }

    /** A reply can also end in the token of a fragment, or of an event that no stream shows and no check would find. */
    private void moveToHighWaterMark(String token) {
        if (!ResumeToken.isOfEvent(token) && ResumeToken.time(token).compareTo(position.time()) > 0) {
            position = position.reachingMark(token, filter());
        }
    }

    private void moveAfter(MongoEvent event) {
        position = position.reaching(event.token, event.typeBits, filter());
    }

    /**
     * No position is taken between an event's fragments, so a restart reads all of them again. The joined event gets the
     * token that it has in one piece, since other settings may split it elsewhere or not at all.
     */
    private @Nullable MongoEvent whole(MongoEvent event) {
        if (!event.incomplete && fragments.isEmpty()) {
            return event;
        }
        fragments.add(event.raw);
        if (event.incomplete) {
            return null;
        }
        BsonDocument id = fragments.get(0).require("_id").decode().asDocument();
        BsonDocument wholeId = new BsonDocument(
                "_data",
                new BsonString(ResumeToken.ofWholeEvent(id.getString("_data").getValue())));
        id.forEach(wholeId::putIfAbsent);
        fragments.add(BsonSlice.of(new BsonDocument("_id", wholeId)));
        BsonSlice joined = BsonSlice.join(fragments);
        fragments.clear();
        return new MongoEvent(joined);
    }

    /** Whether the last reply held only fragments, or events that are not handed on, so that the server may have more. */
    boolean isWithinEvent() {
        return !fragments.isEmpty() || skipping;
    }

    private CursorMode wantedMode() {
        return new CursorMode(
                snapshotting.getAsBoolean() ? SNAPSHOT_WAIT_MILLIS : idleWaitMillis,
                images.areAsked(),
                collations.apply(),
                images.areAsked() || metLargeEvent,
                slowScan.step(position.time(), connection::now));
    }

    private MongoChangeStreamCursor<BsonSlice> open(CursorMode wanted) {
        MongoChangeStreamCursor<BsonSlice> open = cursor;
        if (open != null && wanted.equals(mode)) {
            return open;
        }
        close();
        fragments.clear();
        mode = wanted;
        List<BsonDocument> shaping = StreamPipeline.shaping(connection, wanted.collated, wanted.large);
        ChangeStreamIterable<?> stream = wanted.step != null
                ? widest.step(wanted.step, StreamPipeline.captured(connection, splitId), shaping)
                : StreamPipeline.watch(connection, StreamPipeline.stages(connection, splitId, shaping))
                        .batchSize(BATCH_EVENTS);
        stream.showExpandedEvents(true).maxAwaitTime(wanted.waitMillis, TimeUnit.MILLISECONDS);
        if (wanted.images) {
            stream.fullDocument(FullDocument.WHEN_AVAILABLE);
            if (!connection.settings.pipeline.withholdsPreImages()) {
                stream.fullDocumentBeforeChange(FullDocumentBeforeChange.WHEN_AVAILABLE);
            }
        }
        if (afterInvalidate != null) {
            stream.startAfter(afterInvalidate);
            afterInvalidate = null;
        } else {
            stream.startAtOperationTime(position.time());
        }
        open = (MongoChangeStreamCursor<BsonSlice>)
                stream.withDocumentClass(BsonSlice.class).cursor();
        cursor = open;
        return open;
    }

    void close() {
        MongoChangeStreamCursor<BsonSlice> open = cursor;
        cursor = null;
        if (open != null) {
            open.close();
        }
    }
}
