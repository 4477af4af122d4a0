package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Table;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.record.RecordFactory;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.emit.SplitQueue;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.SplitScheduler;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.stream.FeedCursor;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.PageSize;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uses the time for which a split's rows wait for a schema to be stored. It infers schemas from what the split will
 * send later, so that this wait covers those fields too, and sparse data waits a few times and not once for each field.
 *
 * <p>It starts with what is queued, then samples the tables that await their snapshot. If the wait lasts, it reads on
 * in the snapshot and in the feed, and throws the rows away. It moves no offset, so a read that fails only ends it.
 */
final class SchemaLookAhead {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaLookAhead.class);

    /** An exactly-once worker stores a schema sooner than this, and so has nothing read twice. */
    private static final long READ_AFTER_MILLIS = 2000;

    /** The progress of the reads during one wait. */
    private final class Scan {
        final long readsAt = wakeup.now() + READ_AFTER_MILLIS;
        final FeedCursor feed = feedFrom.apply(tracker.offset());
        SnapshotState unread = tracker.offset().snapshots();
        boolean feedEnded;
        boolean logged;
        boolean reading;
        int reads;
        PageSize chunkSize = budget.newChunkSize();
    }

    private final String split;
    private final SplitSource source;
    private final OffsetTracker tracker;
    private final SplitQueue queue;
    private final HeadwaterConfig settings;
    private final Function<SplitOffset, FeedCursor> feedFrom;
    private final SchemaLoader schemas;
    private final RecordFactory records;
    private final RecordEmitter emitter;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;
    private final ReadBudget budget;
    private final Iterator<Table> unsampled;
    private @Nullable Scan scan;

    /** @param feedFrom opens a second feed of the split, which the stream does not use */
    SchemaLookAhead(
            HeadwaterConfig settings,
            String split,
            SplitSource source,
            Function<SplitOffset, FeedCursor> feedFrom,
            OffsetTracker tracker,
            SplitQueue queue,
            SchemaLoader schemas,
            RecordEmitter emitter,
            SplitScheduler scheduler) {
        this.settings = settings;
        this.split = split;
        this.source = source;
        this.feedFrom = feedFrom;
        this.tracker = tracker;
        this.queue = queue;
        this.schemas = schemas;
        this.records = schemas.records();
        this.emitter = emitter;
        this.wakeup = scheduler.wakeup();
        this.background = scheduler.background();
        this.budget = scheduler.budget();
        this.unsampled = tracker.offset().snapshots().waiting().stream()
                .filter(table -> !records.isPrepared(table))
                .iterator();
    }

    void advance() {
        if (!queue.isHeld()) {
            end();
            return;
        }
        queue.inferAhead();
        if (scan == null) {
            scan = new Scan();
        }
        if (!scan.reading && (unsampled.hasNext() || hasMoreToRead(scan)) && budget.beginLookAhead(wakeup)) {
            readNext(scan);
        }
    }

    void end() {
        Scan ended = scan;
        scan = null;
        if (ended != null && !ended.reading) {
            close(ended);
        }
    }

    private boolean hasMoreToRead(Scan scan) {
        if (!records.schemasGrow() || !wakeup.isDue(scan.readsAt)) {
            return false;
        }
        if (!scan.logged) {
            scan.logged = true;
            LOG.info(
                    "{} ({}): Rows wait until the worker has stored their new fields, so that a crash cannot change"
                            + " a type. That takes up to its offset.flush.interval.ms (60 s by default).",
                    settings.connectorName(),
                    split);
        }
        return !scan.feedEnded || scan.unread.tableCount() > 0;
    }

    private void readNext(Scan scan) {
        if (unsampled.hasNext()) {
            sample(scan, unsampled.next());
        } else if (!scan.feedEnded && (scan.reads++ % 2 == 0 || scan.unread.tableCount() == 0)) {
            readFeed(scan);
        } else if (scan.unread.inProgress().isEmpty()) {
            Table table = scan.unread.waiting().get(0);
            run(scan, () -> source.plan(table, 1), plan -> {
                scan.unread = scan.unread.planned(table, plan);
                return 0;
            });
        } else {
            readChunk(scan);
        }
    }

    private void sample(Scan scan, Table table) {
        Supplier<Table> prepare = () -> {
            schemas.prepare(source, table, Stream::empty);
            return table;
        };
        run(scan, prepare, prepared -> {
            emitter.announceSchema(prepared);
            records.evict(prepared);
            return 0;
        });
    }

    private void readFeed(Scan scan) {
        int maxBytes = budget.chunkBytes();
        run(scan, () -> scan.feed.fetch(maxBytes).batch(), batch -> {
            FeedCursor.changes(batch)
                    .filter(change -> settings.operations().contains(change.operation()))
                    .forEach(emitter::inferFrom);
            scan.feedEnded = batch.pause() || batch.readUpToMillis() == Batch.CAUGHT_UP;
            return 0;
        });
    }

    private void readChunk(Scan scan) {
        Table table = scan.unread.inProgress().keySet().iterator().next();
        String range =
                requireNonNull(scan.unread.inProgress().get(table)).ranges().get(0);
        Position position = tracker.offset().newest();
        int rows = scan.chunkSize.fitting(budget.chunkBytes());
        Supplier<Chunk> read = () -> {
            Chunk chunk = source.read(table, range, position.text(), rows, budget.chunkBytes());
            schemas.prepare(source, table, () -> chunk.rows().stream().map(Chunk.Row::change));
            return chunk;
        };
        run(scan, read, chunk -> {
            chunk.rows().forEach(row -> emitter.inferFrom(row.change()));
            scan.unread = scan.unread.advanced(table, range, chunk.rest(), 0);
            scan.chunkSize.note(chunk.rows().size(), chunk.bytes());
            if (!scan.unread.inProgress().containsKey(table)) {
                scan.chunkSize = budget.newChunkSize();
                records.evict(table);
            }
            return chunk.rows().size();
        });
    }

    /** @param then returns how many rows count against the snapshot's rate limit */
    private <T> void run(Scan scan, Supplier<T> read, ToIntFunction<T> then) {
        scan.reading = true;
        background.run(read, result -> finish(scan, then.applyAsInt(result)), failure -> {
            scan.feedEnded = true;
            scan.unread = SnapshotState.NONE;
            finish(scan, 0);
        });
    }

    private void finish(Scan finished, int rows) {
        finished.reading = false;
        budget.endLookAhead(rows);
        if (!finished.equals(scan)) {
            close(finished);
        }
    }

    private void close(Scan ended) {
        if (ended.reads > 0) {
            ended.feed.closeIn(background);
        }
    }
}
