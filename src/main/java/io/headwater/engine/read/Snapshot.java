package io.headwater.engine.read;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.offset.Copies;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Chunk;
import io.headwater.engine.source.Identity;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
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
 * Copies a split's tables beside its stream. A chunk is read, the stream is left to reach the time of that read, and
 * then its rows are sent, but for those that the stream overtook. So a row never lands after a newer change to its key.
 */
final class Snapshot {

    private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);

    /** A table's first chunk is short, since the size of its rows is not known yet. */
    static final int FIRST_CHUNK_ROWS = 128;

    private final SplitSource source;
    private final Outlet outlet;
    private final Context context;
    private final Budget budget;
    private final CopyReports reports;
    private final List<Window> windows = new ArrayList<>();
    private final Map<Table, Object> planning = new HashMap<>();
    private final Map<Table, Integer> rowsPerChunk = new HashMap<>();
    private @Nullable Position streamAt;
    private boolean readingAgain;

    Snapshot(SplitSource source, Outlet outlet, Context context) {
        this.source = source;
        this.outlet = outlet;
        this.context = context;
        this.budget = context.budget();
        this.reports = new CopyReports(outlet, context.alarm());
    }

    /** Sends the chunks that are ready, and asks for more. */
    void advance() {
        for (Window window : List.copyOf(windows)) {
            if (!readingAgain && isReady(window)) {
                settle(window);
            }
        }
        // The feed goes first, to find a lost position before any work is spent.
        boolean asked = streamAt != null;
        while (asked && copies().tableCount() > 0 && budget.allowsChunk(context.alarm())) {
            asked = readNextChunk() || planNextTable();
        }
    }

    /** Called for each change that the stream sends. */
    void note(Change change) {
        for (Window window : windows) {
            if (window.note(change)) {
                logRetry(
                        window.table,
                        "over " + Window.MAX_KEYS + " rows of the table changed while it was read."
                                + " If this recurs, lower snapshot.chunk.rows.");
            }
        }
    }

    /** Called at the end of each batch. */
    void streamReached(Position end) {
        streamAt = end;
    }

    /** The stream waits while rows are read again. Otherwise a key that is always changing would never get its row. */
    boolean holdsStream() {
        return readingAgain;
    }

    boolean awaitsStream() {
        return windows.stream().anyMatch(window -> window.chunk() != null);
    }

    /** Forgets what was being read of these tables. */
    void cancel(Predicate<Table> tables) {
        planning.keySet().removeIf(tables);
        rowsPerChunk.keySet().removeIf(tables);
        for (Window window : List.copyOf(windows)) {
            if (tables.test(window.table)) {
                window.abandon();
                if (window.chunk() != null) {
                    close(window);
                }
            }
        }
    }

    private Copies copies() {
        return outlet.offset().copies();
    }

    private boolean planNextTable() {
        Table table = copies().waiting().stream()
                .filter(next -> !planning.containsKey(next))
                .findFirst()
                .orElse(null);
        if (table == null || awaitsEarlierStage(table)) {
            return false;
        }
        Object attempt = new Object();
        planning.put(table, attempt);
        Budget.Slot slot = budget.take(context.alarm(), 0);
        context.background().run(() -> source.plan(table, budget.threads()), plan -> {
            budget.release(slot, 0);
            if (planning.remove(table, attempt)) {
                outlet.planned(table, plan);
                reports.started(table, plan);
                finishIfDone(table, 0, plan.expectedRows());
            }
        });
        return true;
    }

    private boolean awaitsEarlierStage(Table table) {
        int stage = context.database().copyStage(table);
        return Stream.concat(planning.keySet().stream(), copies().underWay().keySet().stream())
                .anyMatch(other -> context.database().copyStage(other) < stage);
    }

    private boolean readNextChunk() {
        for (Map.Entry<Table, Copies.Copy> copy : copies().underWay().entrySet()) {
            for (String range : copy.getValue().ranges()) {
                if (windows.stream().noneMatch(open -> open.table.equals(copy.getKey()) && open.range.equals(range))) {
                    read(copy.getKey(), range);
                    return true;
                }
            }
        }
        return false;
    }

    private void read(Table table, String range) {
        int fitting = rowsPerChunk.getOrDefault(table, FIRST_CHUNK_ROWS);
        Window window = new Window(table, range, budget.take(context.alarm(), Math.min(budget.chunkRows(), fitting)));
        Position position = outlet.offset().newest();
        windows.add(window);
        context.background()
                .run(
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
                            budget.release(window.slot, 0);
                        });
    }

    /** Runs in the background. */
    private Chunk fetch(Window window, Position position) {
        Chunk chunk = source.read(window.table, window.range, position.text(), window.slot.rows(), budget.chunkBytes());
        if (!chunk.rows().isEmpty()) {
            context.schemas()
                    .prepare(source, window.table, () -> chunk.rows().stream().map(Chunk.Row::change));
        }
        context.activity().hold(bytes(chunk));
        return chunk;
    }

    private boolean isReady(Window window) {
        Chunk chunk = window.chunk();

        return chunk != null && streamAt != null && chunk.reached().test(streamAt);
    }

    private void settle(Window window) {
        List<Change> stale = window.stale();
        if (stale.isEmpty()) {
            send(window, Map.of());
            return;
        }
        readingAgain = true;
        Position position = outlet.offset().newest();
        context.background().run(() -> source.readAgain(window.table, stale, position.text()), rows -> {
            readingAgain = false;
            if (!window.isAbandoned()) {
                send(window, rows.stream().collect(Collectors.toMap(Change::identity, row -> row)));
            }
        });
    }

    private void send(Window window, Map<Identity, Change> fresher) {
        Chunk chunk = requireNonNull(window.chunk());
        Table table = window.table;
        Copies.Copy copy = requireNonNull(copies().underWay().get(table));
        outlet.sendChunk(
                table, window.range, chunk, row -> window.isUnchanged(row) ? row : fresher.get(row.identity()));
        if (!chunk.rows().isEmpty()) {
            rowsPerChunk.put(table, rowsThatFit(chunk, budget.chunkBytes()));
        }
        close(window);
        finishIfDone(table, copy.rowsDone() + chunk.rows().size(), copy.rowsExpected());
        reports.progressIfDue();
    }

    /** A chunk counts against the budget until its rows have become records. */
    private void close(Window window) {
        Chunk chunk = requireNonNull(window.chunk());
        windows.remove(window);
        outlet.whenEmitted(() -> {
            budget.release(window.slot, chunk.rows().size());
            context.activity().hold(-bytes(chunk));
            context.alarm().ring();
        });
    }

    private void finishIfDone(Table table, long done, long expected) {
        if (!copies().underWay().containsKey(table)) {
            rowsPerChunk.remove(table);
            outlet.whenEmitted(() -> context.records().rest(table));
            reports.done(table, done, expected);
        }
    }

    private void logRetry(Table table, @Nullable String cause) {
        LOG.warn(
                "{}: a chunk of {} is given up, and will be read again: {}",
                context.settings().connectorName(),
                table,
                cause);
    }

    /** How many rows like this chunk's fit into so many bytes. */
    static int rowsThatFit(Chunk chunk, int maxBytes) {
        return chunk.rows().isEmpty()
                ? FIRST_CHUNK_ROWS
                : (int) Math.max(
                        1, maxBytes / Math.max(1, bytes(chunk) / chunk.rows().size()));
    }

    private static long bytes(Chunk chunk) {
        return chunk.rows().stream().mapToLong(row -> row.change().bytes()).sum();
    }
}
