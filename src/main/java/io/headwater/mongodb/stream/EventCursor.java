package io.headwater.mongodb.stream;

import com.mongodb.MongoException;
import com.mongodb.MongoSocketReadTimeoutException;
import io.headwater.model.SourceException;
import io.headwater.mongodb.client.ChangeStream;
import io.headwater.mongodb.client.ChangeStream.StreamCursor;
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

    /** Whether the open cursor has moved the position, or reached the oplog's end. A new one may only repeat events. */
    private boolean cursorHasWorked;

    private @Nullable CursorMode mode;
    private volatile @Nullable StreamCursor cursor;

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
        StreamCursor open = wanted.equals(mode) ? cursor : null;
        boolean isNew = open == null;
        long start = System.nanoTime();
        List<BsonSlice> reply;
        try {
            open = open == null ? open(wanted) : open;
            reply = open.next();
        } catch (MongoException e) {
            if (e.getCode() == MongoErrors.TOO_LARGE && !wanted.large) {
                metLargeEvent = true;
            } else if (isNew || !cursorHasWorked || !isWorthReopening(e)) {
                throw slowScan.failed(e, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            }
            close();
            return next();
        }
        if (isNew) {
            gaps.check(position);
        }
        if (wanted.step != null) {
            slowScan.replied(reply.size());
        }
        String before = position.data();
        List<MongoEvent> events = read(reply, open.scannedTo());
        cursorHasWorked |= reply.isEmpty() || !position.data().equals(before);
        return events;
    }

    /**
     * An election, or a cursor that the server has let go, is no outage unless a new cursor fails too. A read that timed
     * out would do so again, and is left to {@link SlowScan}.
     */
    private static boolean isWorthReopening(MongoException error) {
        return !(error instanceof MongoSocketReadTimeoutException)
                && MongoErrors.classify(error).kind() == SourceException.Kind.OUTAGE;
    }

    private List<MongoEvent> read(List<BsonSlice> reply, @Nullable String scanned) {
        List<MongoEvent> events = new ArrayList<>(reply.size());
        skipping = false;
        for (BsonSlice raw : reply) {
            if (!take(raw, events)) {
                close();
                return events;
            }
        }
        if (!events.isEmpty()) {
            moveAfter(events.get(events.size() - 1));
        }
        if (fragments.isEmpty() && scanned != null) {
            moveToHighWaterMark(scanned);
        }
        return events;
    }

    /** Adds an event if it is to be handed on. Returns false if the cursor ends with it: a new one reads what follows. */
    private boolean take(BsonSlice raw, List<MongoEvent> events) {
        MongoEvent event = whole(new MongoEvent(raw));
        if (event == null) {
            return true;
        }
        if (event.operation.equals(SlowScan.MILESTONE)) {
            slowScan.endStep();
            position = position.reachingMark(ResumeToken.markBefore(event.token), filter());
            skipping = true;
            return false;
        }
        if (event.operation.equals("invalidate")) {
            // The watched collection or database is gone. A stream can resume past that only from the
            // invalidation's token.
            moveAfter(event);
            afterInvalidate = event.raw.require("_id").decode().asDocument();
            return false;
        }
        if ((events.isEmpty() && event.token.compareTo(position.data()) <= 0)
                || (event.documentKey == null && !StreamPipeline.isStructural(event.operation))) {
            skipping = true;
            return true;
        }
        events.add(event);
        boolean beginsImages = images.beginAt(event);
        if (collations.beginAt(event) || beginsImages) {
            moveAfter(event);
            return false;
        }
        return true;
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

    private StreamCursor open(CursorMode wanted) {
        close();
        fragments.clear();
        cursorHasWorked = false;
        mode = wanted;
        List<BsonDocument> shaping = StreamPipeline.shaping(connection, wanted.collated, wanted.large);
        ChangeStream stream = wanted.step != null
                ? widest.step(wanted.step, StreamPipeline.captured(connection, splitId), shaping)
                : StreamPipeline.watch(connection, StreamPipeline.stages(connection, splitId, shaping))
                        .batchEvents(BATCH_EVENTS);
        stream.expanded().waitMillis(wanted.waitMillis);
        if (wanted.images) {
            stream.withPostImages();
            if (!connection.settings.pipeline.withholdsPreImages()) {
                stream.withPreImages();
            }
        }
        if (afterInvalidate != null) {
            stream.after(afterInvalidate);
            afterInvalidate = null;
        } else {
            stream.from(position.time());
        }
        StreamCursor open = stream.open();
        cursor = open;
        return open;
    }

    void close() {
        StreamCursor open = cursor;
        cursor = null;
        if (open != null) {
            open.close();
        }
    }
}
