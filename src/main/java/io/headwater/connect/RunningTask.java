package io.headwater.connect;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.connect.assignment.TaskAssignment;
import io.headwater.metrics.DeliveryTracker;
import io.headwater.metrics.TaskMetrics;
import io.headwater.model.SourceException;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.replay.KafkaTopicClient;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.schedule.Retry;
import io.headwater.runtime.schedule.TaskThreads;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.split.SplitReaders;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * A task between its start and its stop. It hands the results of background jobs to {@link SplitReaders}, and polls it
 * for records.
 */
final class RunningTask {
    /** A worker stops or pauses a task only between polls. */
    private static final long LONGEST_WAIT_MILLIS = 500;

    /** How soon a task that has records, but no room for them, looks again. */
    private static final long WAIT_FOR_ROOM_MILLIS = 5;

    /**
     * Records that are sent this soon after they are made are still in the CPU's cache, and the collector never copies
     * them. Polls are larger only where each one may cost a Kafka transaction.
     */
    private static final long SMALL_POLL_BYTES = 512 * 1024;

    private final String connector;
    private final Retry retry;
    private final TaskThreads threads;
    private final WakeupClock clock = new WakeupClock(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    private final DeliveryTracker deliveryTracker;
    private final TaskMetrics metrics;
    private final CompletableFuture<Database> database = new CompletableFuture<>();
    private final @Nullable TransactionBoundaries boundaries;
    private final long pollBytes;
    private volatile @Nullable SplitReaders readers;
    private volatile @Nullable Thread pollThread;
    private boolean commitsTransactions;

    RunningTask(DatabaseType type, HeadwaterConfig settings, TaskAssignment assignment, SourceTaskContext context) {
        boundaries = new TransactionConfig(settings).definesBoundaries() ? new TransactionBoundaries(context) : null;
        pollBytes = settings.queueMaxBytes();
        connector = settings.connectorName();
        retry = new Retry(connector, type, settings.retryTimeout());
        threads = new TaskThreads(connector + "-" + assignment.index(), retry);
        deliveryTracker = new DeliveryTracker(connector, settings.queueMaxBytes(), System::nanoTime);
        TaskActivity activity = new TaskActivity();
        metrics = new TaskMetrics(connector, assignment.index(), context);
        metrics.watch(activity, retry, deliveryTracker, () -> readers);
        SplitReaders.Host host = new SplitReaders.Host(
                new StoredOffsets(context.offsetStorageReader()),
                threads,
                clock,
                activity,
                () -> KafkaTopicClient.of(new ReconcileConfig(settings)));
        threads.run(
                () -> database.complete(type.connect(settings, metrics)),
                connected -> readers = new SplitReaders(
                        settings,
                        database.join(),
                        assignment.splits(),
                        assignment.knownSplitIds(),
                        assignment.beganMillis(),
                        host));
    }

    DeliveryTracker deliveryTracker() {
        return deliveryTracker;
    }

    Optional<SplitReaders> readers() {
        return Optional.ofNullable(readers);
    }

    List<SourceRecord> poll() throws InterruptedException {
        pollThread = Thread.currentThread();
        deliveryTracker.failIfStateWasDropped();
        metrics.publishWaiting();
        SplitReaders started = readers;
        if (started == null) {
            Optional.ofNullable(threads.next(LONGEST_WAIT_MILLIS)).ifPresent(Runnable::run);
            return List.of();
        }
        applyOutcomes(started);
        if (deliveryTracker.needsTransaction()) {
            started.report("flush", "The worker holds many records. This one lets it commit, and so free them.");
        }
        try {
            List<OutgoingRecord> records = started.poll(room());
            deliveryTracker.expect(records);
            if (boundaries != null) {
                boundaries.polled(records);
            }
            return new ArrayList<>(records);
        } catch (SourceException e) {
            throw e.kind() == SourceException.Kind.POSITION_LOST ? withFix(e) : e;
        }
    }

    /** A task that ends Kafka's transactions itself cannot wait for a commit to make room. */
    private long room() {
        if (boundaries != null) {
            return pollBytes;
        }
        return commitsTransactions ? deliveryTracker.room() : Math.min(deliveryTracker.room(), SMALL_POLL_BYTES);
    }

    /** An exactly-once worker reports its commits on the poll thread, and any other on a thread of its own. */
    void committed() {
        if (Thread.currentThread().equals(pollThread)) {
            commitsTransactions = true;
        }
    }

    private void applyOutcomes(SplitReaders started) throws InterruptedException {
        long longest = LONGEST_WAIT_MILLIS;
        if (started.isReady()) {
            longest = room() > 0 ? 0 : WAIT_FOR_ROOM_MILLIS;
        }
        Runnable outcome = threads.next(clock.millisToNext(longest));
        for (int more = threads.ready(); outcome != null; more--) {
            started.apply(outcome);
            outcome = more > 0 ? threads.next(0) : null;
        }
    }

    void stop() {
        retry.end();
        deliveryTracker.close();
        metrics.close();
        // A client that is still being made is closed as soon as it exists.
        threads.stop(() -> {
            var unused = database.thenAccept(Database::close);
            readers().ifPresent(SplitReaders::close);
        });
    }

    private SourceException withFix(SourceException lost) {
        return SourceException.fatal("The position is lost: " + lost.getMessage()
                + " Going on would leave a gap. To make the topics equal to the database again, set on.position.lost=snapshot and kafka.bootstrap.servers."
                + " Or stop the connector, delete its topics, reset its offsets (DELETE /connectors/" + connector
                + "/offsets) and resume it with start.from=snapshot.");
    }
}
