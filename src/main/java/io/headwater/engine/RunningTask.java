package io.headwater.engine;

import io.headwater.engine.config.Settings;
import io.headwater.engine.monitor.Deliveries;
import io.headwater.engine.monitor.TaskMetrics;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.read.Activity;
import io.headwater.engine.read.Agenda;
import io.headwater.engine.read.Outgoing;
import io.headwater.engine.read.Readers;
import io.headwater.engine.read.Retry;
import io.headwater.engine.read.Threads;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.SourceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/** A task between its start and its stop: the loop that feeds {@link Readers} with outcomes and gathers its records. */
final class RunningTask {
    /** A worker stops or pauses a task only between polls. */
    private static final long LONGEST_WAIT_MILLIS = 500;

    /** How soon a task that has records, but no room for them, looks again. */
    private static final long WAIT_FOR_ROOM_MILLIS = 5;

    private final String connector;
    private final Retry retry;
    private final Threads threads;
    private final Agenda agenda = new Agenda(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    private final Deliveries deliveries;
    private final TaskMetrics metrics;
    private final CompletableFuture<Database> database = new CompletableFuture<>();
    private volatile @Nullable Readers readers;

    RunningTask(DatabaseType type, Settings settings, TaskShare share, SourceTaskContext context) {
        connector = settings.connectorName();
        retry = new Retry(connector, type, settings.retryTimeout());
        threads = new Threads(connector + "-" + share.index(), retry);
        deliveries = new Deliveries(connector, settings.queueMaxBytes(), System::nanoTime);
        Activity activity = new Activity();
        metrics = new TaskMetrics(connector, share.index(), context);
        metrics.watch(activity, retry, deliveries, () -> readers);
        Readers.Host host =
                new Readers.Host(new StoredOffsets(context.offsetStorageReader()), threads, agenda, activity);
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
        Readers started = readers;
        if (started == null) {
            Optional.ofNullable(threads.next(LONGEST_WAIT_MILLIS)).ifPresent(Runnable::run);
            return List.of();
        }
        applyOutcomes(started);
        if (deliveries.needsTransaction()) {
            started.report("flush", "The worker holds many records. This one lets it commit, and so free them.");
        }
        try {
            List<Outgoing> records = started.poll(deliveries.room());
            deliveries.expect(records);
            return new ArrayList<>(records);
        } catch (SourceException e) {
            throw e.kind() == SourceException.Kind.POSITION_LOST ? withRemedy(e) : e;
        }
    }

    private void applyOutcomes(Readers started) throws InterruptedException {
        long longest = LONGEST_WAIT_MILLIS;
        if (started.isReady()) {
            longest = deliveries.room() > 0 ? 0 : WAIT_FOR_ROOM_MILLIS;
        }
        Runnable outcome = threads.next(agenda.millisToNext(longest));
        for (int more = threads.ready(); outcome != null; more--) {
            started.apply(outcome);
            outcome = more > 0 ? threads.next(0) : null;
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
