package io.headwater.audit;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.record.layout.Message;
import io.headwater.runtime.schedule.Retry;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Database;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.Divisible;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one split's rows as a snapshot would, and then its feed from before the first of them. */
final class SplitScan {
    private static final int CHUNK_BYTES = 4 << 20;

    /** What the splits of an audit share. */
    record ScanContext(
            Database database,
            HeadwaterConfig settings,
            RecordFactory records,
            Retry retry,
            ScannedRows rows,
            Progress progress) {}

    private final SplitSource source;
    private final ScanContext context;
    private final List<SplitScan> successors = new ArrayList<>();
    private Position position;
    private @Nullable Feed feed;

    private SplitScan(SplitSource source, Position position, ScanContext context) {
        this.source = source;
        this.position = position;
        this.context = context;
    }

    static SplitScan fromNow(String split, ScanContext context) throws InterruptedException {
        SplitSource source = context.database.open(split);
        return new SplitScan(source, context.retry.call(() -> source.start(new Start.Now())), context);
    }

    void scan(Table table) throws InterruptedException {
        SnapshotPlan plan = context.retry.call(() -> source.plan(table, 1));
        int rate = context.settings.snapshotRowsPerSecond();
        int chunkRows = context.settings.rowsPerRead();
        long rows = 0;
        for (Deque<String> ranges = new ArrayDeque<>(plan.ranges()); !ranges.isEmpty(); ) {
            String range = ranges.pop();
            Chunk chunk = context.retry.call(() -> source.read(table, range, position.text(), chunkRows, CHUNK_BYTES));
            for (Chunk.Row row : chunk.rows()) {
                messages(row.change()).forEach(context.rows::add);
            }
            if (chunk.rest() != null) {
                ranges.push(chunk.rest().text());
            }
            rows += chunk.rows().size();
            context.progress.still("Reading " + table + ": " + rows
                    + (plan.expectedRows() < 0 ? "" : " of about " + plan.expectedRows()) + " rows.");
            Thread.sleep(rate == 0 ? 0 : 1000L * chunk.rows().size() / rate);
        }
        context.progress.say("Read " + table + ": " + rows + " rows.");
    }

    /** Notes the keys that have changed by now. */
    void catchUp() throws InterruptedException {
        if (successors.isEmpty()) {
            readFeed();
        }
        for (SplitScan successor : successors) {
            successor.catchUp();
        }
    }

    /**
     * Reads until the feed is idle or has passed this moment. A feed that can be divided is handed to its successors,
     * since a batch of one part says nothing of the others.
     */
    private void readFeed() throws InterruptedException {
        long now = System.currentTimeMillis();
        // An empty batch may be a stretch of the log with nothing for us, so it takes a few in a row.
        for (int empty = 0; empty < 2; ) {
            Batch batch = context.retry.call(this::poll);
            position = batch.end();
            long newest = 0;
            for (Event event : batch.events()) {
                if (event instanceof Event.Notice) {
                    continue;
                }
                if (event instanceof Event.Rename rename && !rename.leaves() && !rename.arrives()) {
                    continue;
                }
                if (!(event instanceof Event.Write write)) {
                    throw SourceException.fatal(
                            "A table was dropped, renamed or resharded during the audit. Run it again.");
                }
                for (Change change : write.changes()) {
                    messages(change).forEach(context.rows::noteChange);
                    newest = Math.max(newest, change.origin().commitMillis());
                }
            }
            if (source instanceof Divisible divisible) {
                divisible
                        .successors(position)
                        .forEach((split, start) ->
                                successors.add(new SplitScan(context.database.open(split), start, context)));
            }
            if (batch.pause() || newest > now || !successors.isEmpty()) {
                return;
            }
            empty = batch.events().isEmpty() ? empty + 1 : 0;
            context.progress.still("Reading the changes made during the audit.");
        }
    }

    private Batch poll() {
        try {
            if (feed == null) {
                feed = source.openFeed(position.text());
            }
            return feed.poll(CHUNK_BYTES);
        } catch (RuntimeException e) {
            Feed failed = feed;
            feed = null;
            if (failed != null) {
                failed.close();
            }
            throw e;
        }
    }

    private Stream<Message> messages(Change change) {
        // A topic that has no stored schema has no record either, so any schema will do for it.
        context.records.prepare(change.table(), rows -> List.of(change.identityFields()));
        return context.records.write(change).stream().filter(message -> message.topicOfSchema() == null);
    }
}
