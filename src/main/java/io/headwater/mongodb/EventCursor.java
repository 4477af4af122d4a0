package io.headwater.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.MongoServerException;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.model.changestream.FullDocument;
import com.mongodb.client.model.changestream.FullDocumentBeforeChange;
import io.headwater.engine.source.Batch;
import io.headwater.mongodb.bson.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** A change stream's whole events, through invalidations and changes of its filter. */
final class EventCursor {
    private static final int BATCH_EVENTS = 2048;
    private static final long IDLE_WAIT_MILLIS = 1000;

    /** A chunk waits for the stream to answer, so the stream answers sooner while chunks are being read. */
    private static final long COPYING_WAIT_MILLIS = 20;

    /** An idle member writes a no-op every 10 to 20 s, so a stream that is caught up has a position no older than this. */
    private static final long IDLE_AGE_MILLIS = 30_000;

    /** What a cursor was opened with. It is opened anew when another is wanted. */
    private record Mode(long waitMillis, boolean images) {}

    private final Server server;
    private final List<BsonDocument> stages;
    private final BooleanSupplier copying;
    private final List<Slice> fragments = new ArrayList<>();
    private final Images images;
    private StreamPosition position;
    private @Nullable BsonDocument afterInvalidate;
    private boolean byTime;
    private @Nullable Mode mode;
    private volatile @Nullable MongoChangeStreamCursor<Slice> cursor;

    EventCursor(Server server, StreamShare share, StreamPosition from, BooleanSupplier copying) {
        this.server = server;
        this.stages = StreamPipeline.stages(server, share);
        this.copying = copying;
        this.position = from;
        CRC32 checksum = new CRC32();
        stages.forEach(stage -> checksum.update(stage.toJson().getBytes(UTF_8)));
        this.images = new Images(server, Long.toHexString(checksum.getValue()), from);
    }

    String filter() {
        return images.filter();
    }

    /** After all that {@link #next} has returned. */
    StreamPosition position() {
        return position;
    }

    /**
     * For {@link Batch#readUpToMillis}, after a reply without events. Such a reply can also mean that the server is
     * still scanning a backlog of which the filter has kept nothing.
     */
    long scannedUpToMillis() {
        long millis = (position.time().getValue() >>> 32) * 1000;
        // The worker's clock only spares an idle stream the question. The server's own time decides.
        boolean behind = System.currentTimeMillis() - millis > IDLE_AGE_MILLIS
                && (server.now().getValue() >>> 32) * 1000 - millis > IDLE_AGE_MILLIS;
        return behind ? millis : Batch.CAUGHT_UP;
    }

    /** The events of the server's next reply. */
    List<ChangeEvent> next() {
        images.readFrom(position);
        try {
            return read(open());
        } catch (MongoServerException e) {
            // Under another filter the token's event may rightly be missing. Its time finds the same place.
            if (e.getCode() != Errors.TOKEN_NOT_FOUND || byTime || filter().equals(position.filter())) {
                throw e;
            }
            close();
            byTime = true;
            return read(open());
        }
    }

    private List<ChangeEvent> read(MongoChangeStreamCursor<Slice> open) {
        List<ChangeEvent> events = new ArrayList<>();
        for (Slice raw = open.tryNext(); raw != null; raw = open.available() > 0 ? open.next() : null) {
            ChangeEvent event = whole(new ChangeEvent(raw));
            if (event == null) {
                continue;
            }
            if (event.operation.equals("invalidate")) {
                // The watched collection or database is gone, and a stream goes on only from this very token.
                close();
                moveAfter(event);
                afterInvalidate = event.raw.require("_id").decode().asDocument();
                return events;
            }
            events.add(event);
            if (images.beginAt(event)) {
                moveAfter(event);
                return events;
            }
        }
        BsonDocument token = open.getResumeToken();
        if (fragments.isEmpty() && token != null) {
            position = position.reaching(token.getString("_data").getValue(), token.get("_typeBits"), filter());
        } else if (!events.isEmpty()) {
            moveAfter(events.get(events.size() - 1));
        }

        return events;
    }

    private void moveAfter(ChangeEvent event) {
        position = position.reaching(event.token, event.typeBits, filter());
    }

    /** No position is taken between an event's fragments, so a restart reads all of them again. */
    private @Nullable ChangeEvent whole(ChangeEvent event) {
        if (!event.incomplete && fragments.isEmpty()) {
            return event;
        }
        fragments.add(event.raw);
        if (event.incomplete) {
            return null;
        }
        Slice joined = Slice.join(fragments);
        fragments.clear();
        return new ChangeEvent(joined);
    }

    boolean isWithinEvent() {
        return !fragments.isEmpty();
    }

    private MongoChangeStreamCursor<Slice> open() {
        Mode wanted = new Mode(copying.getAsBoolean() ? COPYING_WAIT_MILLIS : IDLE_WAIT_MILLIS, images.areAsked());
        MongoChangeStreamCursor<Slice> open = cursor;
        if (open != null && wanted.equals(mode)) {
            return open;
        }
        close();
        fragments.clear();
        mode = wanted;
        ChangeStreamIterable<?> stream = StreamPipeline.watch(server, stages)
                .showExpandedEvents(true)
                .batchSize(BATCH_EVENTS)
                .maxAwaitTime(wanted.waitMillis, TimeUnit.MILLISECONDS);
        if (wanted.images) {
            stream.fullDocument(FullDocument.WHEN_AVAILABLE);
            if (!server.settings.pipeline.withholdsPreImages()) {
                stream.fullDocumentBeforeChange(FullDocumentBeforeChange.WHEN_AVAILABLE);
            }
        }
        if (afterInvalidate != null) {
            stream.startAfter(afterInvalidate);
            afterInvalidate = null;
        } else if (position.isToken() && (!byTime || filter().equals(position.filter()))) {
            stream.startAfter(position.token());
        } else {
            stream.startAtOperationTime(position.time());
        }
        open = (MongoChangeStreamCursor<Slice>)
                stream.withDocumentClass(Slice.class).cursor();
        cursor = open;
        return open;
    }

    void close() {
        MongoChangeStreamCursor<Slice> open = cursor;
        cursor = null;
        if (open != null) {
            open.close();
        }
    }
}
