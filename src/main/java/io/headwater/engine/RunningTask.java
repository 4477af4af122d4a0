package io.headwater.engine;

import io.headwater.engine.config.Settings;
import io.headwater.engine.monitor.Deliveries;
import io.headwater.engine.monitor.TaskMetrics;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.read.Activity;
import io.headwater.engine.read.Agenda;
import io.headwater.engine.read.Readers;
import io.headwater.engine.read.Retry;
import io.headwater.engine.read.Threads;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.SourceException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/** A task between its start and its stop: the loop that feeds {@link Readers} with outcomes and gathers its records. */
final class RunningTask {
    /** A worker stops or pauses a task only between polls. */
    private static final long LONGEST_WAIT_MILLIS = 500;

    /** A poll that has this many records takes in no further batch or chunk. */
    private static final int ENOUGH_RECORDS = 2048;

    private final String connector;
    private final Retry retry;
    private final Threads threads;
    private final Agenda agenda = new Agenda(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    private final Deliveries deliveries;
    private final TaskMetrics metrics;
    private final CompletableFuture<Database> database = new CompletableFuture<>();
    private volatile @Nullable Readers readers;
    private List<SourceRecord> records = new ArrayList<>();
    private @Nullable RuntimeException failure;

    RunningTask(DatabaseType type, Settings settings, TaskShare share, SourceTaskContext context) {
        connector = settings.connectorName();
        retry = new Retry(connector, type, settings.retryTimeout());
        threads = new Threads(connector + "-" + share.index(), retry);
        deliveries = new Deliveries(connector);
        Activity activity = new Activity();
        metrics = new TaskMetrics(connector, share.index(), context);
        metrics.watch(activity, retry, deliveries, () -> readers);
        Readers.Host host = new Readers.Host(
                new StoredOffsets(context.offsetStorageReader()),
                threads,
                agenda,
                activity,
                record -> records.add(record));
        threads.run(
                () -> database.complete(type.connect(settings, metrics)),
                connected -> readers = new Readers(
                        settings, database.join(), share.splits(), share.roster(), share.beganMillis(), host));
    }

    Deliveries deliveries() {
        return deliveries;
    }

    List<SourceRecord> poll() throws InterruptedException {
        deliveries.failIfStateWasDropped();
        metrics.publishWaiting();
        if (failure == null) {
            try {
                gather();
            } catch (SourceException e) {
                failure = e.kind() == SourceException.Kind.POSITION_LOST ? withRemedy(e) : e;
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        // What came before a failure is sent first, so that the stored offset ends right in front of the cause.
        if (failure != null && records.isEmpty()) {
            throw failure;
        }
        List<SourceRecord> gathered = records;
        records = new ArrayList<>();
        deliveries.expect(gathered);
        return gathered;
    }

    private void gather() throws InterruptedException {
        apply(threads.next(agenda.takeWait(LONGEST_WAIT_MILLIS)));
        for (int ready = threads.ready(); ready > 0 && records.size() < ENOUGH_RECORDS; ready--) {
            apply(threads.next(0));
        }
    }

    private void apply(@Nullable Runnable outcome) {
        if (outcome != null) {
            outcome.run();
        }
        Readers started = readers;
        if (started != null) {
            started.advance();
        }
    }

    void stop() {
        retry.end();
        deliveries.close();
        metrics.close();
        // A client that is still being made is closed as soon as it exists.
        threads.stop(() -> {
            var unused = database.thenAccept(Database::close);
        });
    }

    private SourceException withRemedy(SourceException lost) {
        return SourceException.fatal("The position is lost: " + lost.getMessage()
                + " Going on would leave a gap. To make the topics whole again, stop the connector, delete its topics,"
                + " reset its offsets (DELETE /connectors/" + connector + "/offsets) and resume it with"
                + " start.from=snapshot. To copy again into the same topics, which then keep rows that were deleted in"
                + " the gap, set on.position.lost=snapshot.");
    }
}
