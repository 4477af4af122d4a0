package io.headwater.runtime.snapshot;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.SnapshotState;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OffsetTracker;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.SplitScheduler;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Chunk;
import io.headwater.spi.PageSize;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.RowLookup;
import io.headwater.spi.optional.SnapshotOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Snapshots a split's tables beside its stream. It reads a chunk, waits until the stream has reached the time of that
 * read, and then sends the rows that the stream did not change meanwhile. So a row never lands after a newer change to
 * its key.
 */
public final class IncrementalSnapshot {

    private static final Logger LOG = LoggerFactory.getLogger(IncrementalSnapshot.class);

    private final SplitSource source;
    private final OffsetTracker tracker;
    private final String connector;
    private final SnapshotOrder order;
    private final SchemaLoader schemas;
    private final TaskActivity.SplitActivity activity;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;
    private final ReadBudget budget;
    private final SnapshotProgress progress;
    private final List<ChunkWindow> windows = new ArrayList<>();
    private final Map<Table, Object> planning = new HashMap<>();
    private final Map<Table, PageSize> rowsPerChunk = new HashMap<>();
    private @Nullable Position streamAt;
    private boolean readingAgain;

    public IncrementalSnapshot(
            String connector,
            SplitSource source,
            SnapshotOrder order,
            OffsetTracker tracker,
            SchemaLoader schemas,
            TaskActivity.SplitActivity activity,
            SplitScheduler scheduler) {
        this.connector = connector;
        this.source = source;
        this.order = order;
        this.tracker = tracker;
        this.schemas = schemas;
        this.activity = activity;
        this.wakeup = scheduler.wakeup();
        this.background = scheduler.background();
        this.budget = scheduler.budget();
        this.progress = new SnapshotProgress(tracker, wakeup);
    }

    /** Sends the chunks that are ready, and asks for more. */
    public void advance() {
        for (ChunkWindow window : List.copyOf(windows)) {
            if (!readingAgain && isReady(window)) {
                settle(window);
            }
        }
        // The feed goes first, to find a lost position before any work is spent.
        boolean asked = streamAt != null;
        while (asked && snapshots().tableCount() > 0 && budget.allowsChunk(wakeup)) {
            asked = readNextChunk() || planNextTable();
        }
    }

    /** Called for each change that the stream sends. */
    public void note(Change change) {
        for (ChunkWindow window : windows) {
            if (window.note(change)) {
                logRetry(
                        window.table,
                        "over " + ChunkWindow.MAX_KEYS + " rows of the table changed while it was read."
                                + " If this recurs, lower snapshot.chunk.rows.");
            }
        }
    }

    /** Called at the end of each batch. */
    public void streamReached(Position end) {
        streamAt = end;
    }

    /** The stream waits while rows are read again. Otherwise a key that is always changing would never get its row. */
    public boolean holdsStream() {
        return readingAgain;
    }

    public boolean isReading() {
        return !windows.isEmpty();
    }

    public boolean awaitsStream() {
        return windows.stream().anyMatch(window -> window.chunk() != null);
    }

    /** Abandons the reads of these tables. */
    public void cancel(Predicate<Table> tables) {
        planning.keySet().removeIf(tables);
        rowsPerChunk.keySet().removeIf(tables);
        for (ChunkWindow window : List.copyOf(windows)) {
            if (tables.test(window.table)) {
                window.abandon();
                if (window.chunk() != null) {
                    close(window);
                }
            }
        }
    }

    private SnapshotState snapshots() {
        return tracker.offset().snapshots();
    }

    private boolean planNextTable() {
        Table table = snapshots().waiting().stream()
                .filter(next -> !planning.containsKey(next))
                .filter(next -> tracker.offset().reconciliation().methodOf(next) != Method.CLEAR)
                .findFirst()
                .orElse(null);
        if (table == null || awaitsEarlierStage(table)) {
            return false;
        }
        Object attempt = new Object();
        planning.put(table, attempt);
        ReadBudget.Permit permit = budget.take(wakeup, 0);
        background.run(() -> plan(table), plan -> {
            budget.release(permit, 0);
            if (planning.remove(table, attempt)) {
                tracker.planned(table, plan);
                progress.started(table, plan);
                finishIfDone(table, 0, plan.expectedRows());
            }
        });
        return true;
    }

    private SnapshotPlan plan(Table table) {
        return schemas.records().outbox().skipsSnapshotOf(table)
                ? new SnapshotPlan(
                        List.of(),
                        0,
                        "Table " + table + " is an outbox, so only what is inserted from now on is sent."
                                + " To send the rows that it has, set outbox.snapshot=true and name it in snapshot.again.")
                : source.plan(table, budget.threads());
    }

    private boolean awaitsEarlierStage(Table table) {
        int stage = order.snapshotStage(table);
        return Stream.concat(planning.keySet().stream(), snapshots().inProgress().keySet().stream())
                .anyMatch(other -> order.snapshotStage(other) < stage);
    }

    private boolean readNextChunk() {
        for (Map.Entry<Table, SnapshotState.TableSnapshot> snapshot :
                snapshots().inProgress().entrySet()) {
            List<String> ranges = snapshot.getValue().ranges();
            int stage = ranges.stream().mapToInt(order::rangeStage).min().orElse(0);
            for (String range : ranges) {
                if (order.rangeStage(range) == stage
                        && windows.stream()
                                .noneMatch(open -> open.table.equals(snapshot.getKey()) && open.range.equals(range))) {
                    read(snapshot.getKey(), range);
                    return true;
                }
            }
        }
        return false;
    }

    private void read(Table table, String range) {
        int fitting = rowsPerChunk
                .computeIfAbsent(table, first -> budget.newChunkSize())
                .fitting(budget.chunkBytes());
        ChunkWindow window = new ChunkWindow(table, range, budget.take(wakeup, fitting));
        Position position = tracker.offset().newest();
        windows.add(window);
        background.run(
                () -> fetch(window, position),
                chunk -> {
                    window.fill(chunk);
                    if (window.isAbandoned()) {
                        close(window);
                    }
                },
                failure -> {
                    if (failure.kind() != SourceException.Kind.POSITION_LOST) {
                        throw failure;
                    }
                    // The feed's next read finds the same, and acts on it.
                    logRetry(window.table, failure.getMessage());
                    streamAt = null;
                    windows.remove(window);
                    budget.release(window.permit, 0);
                });
    }

    /** Runs in the background. */
    private Chunk fetch(ChunkWindow window, Position position) {
        Chunk chunk =
                source.read(window.table, window.range, position.text(), window.permit.rows(), budget.chunkBytes());
        if (!chunk.rows().isEmpty()) {
            schemas.prepare(source, window.table, () -> chunk.rows().stream().map(Chunk.Row::change));
        }
        activity.hold(chunk.bytes());
        return chunk;
    }

    private boolean isReady(ChunkWindow window) {
        Chunk chunk = window.chunk();

        return chunk != null && streamAt != null && chunk.reached().test(streamAt);
    }

    private void settle(ChunkWindow window) {
        List<Change> stale = window.stale();
        if (stale.isEmpty()) {
            send(window, Map.of());
            return;
        }
        readingAgain = true;
        if (!(source instanceof RowLookup lookup)) {
            throw new IllegalStateException("A feed with partial updates needs a RowLookup");
        }
        background.run(() -> lookup.readAgain(window.table, stale), rows -> {
            readingAgain = false;
            if (!window.isAbandoned()) {
                send(window, rows.stream().collect(Collectors.toMap(Change::identity, row -> row)));
            }
        });
    }

    private void send(ChunkWindow window, Map<Identity, Change> fresher) {
        Chunk chunk = requireNonNull(window.chunk());
        Table table = window.table;
        SnapshotState.TableSnapshot snapshot =
                requireNonNull(snapshots().inProgress().get(table));
        tracker.sendChunk(
                table, window.range, chunk, row -> window.isUnchanged(row) ? row : fresher.get(row.identity()));
        rowsPerChunk
                .computeIfAbsent(table, first -> budget.newChunkSize())
                .note(chunk.rows().size(), chunk.bytes());
        close(window);
        finishIfDone(table, snapshot.rowsDone() + chunk.rows().size(), snapshot.rowsExpected());
        progress.progressIfDue();
    }

    /** A chunk counts against the budget until its rows have become records. */
    private void close(ChunkWindow window) {
        Chunk chunk = requireNonNull(window.chunk());
        windows.remove(window);
        tracker.whenEmitted(() -> {
            budget.release(window.permit, chunk.rows().size());
            activity.hold(-chunk.bytes());
            wakeup.wake();
        });
    }

    private void finishIfDone(Table table, long done, long expected) {
        if (!snapshots().inProgress().containsKey(table)) {
            rowsPerChunk.remove(table);
            tracker.whenEmitted(() -> schemas.records().evict(table));
            progress.done(table, done, expected);
        }
    }

    private void logRetry(Table table, @Nullable String cause) {
        LOG.warn("{}: a chunk of {} is discarded, and will be read again: {}", connector, table, cause);
    }
}
