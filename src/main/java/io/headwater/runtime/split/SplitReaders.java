package io.headwater.runtime.split;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.Table;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.Status;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.replay.TopicClient;
import io.headwater.runtime.SchemaJournal;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.CommitPoints;
import io.headwater.runtime.emit.OffsetCommitBarrier;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.emit.SchemaBarrier;
import io.headwater.runtime.reconcile.ComparisonSchedule;
import io.headwater.runtime.reconcile.Reconciler;
import io.headwater.runtime.reconcile.TopicRoutes;
import io.headwater.runtime.reconcile.TruncateCheck;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Database;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The splits of one task. The task hands it the outcomes of background jobs, and polls it for records. */
public final class SplitReaders implements AutoCloseable {
    private static final long IDLE_TABLE_MILLIS = 60_000;

    /** What the task provides. Tests supply their own. */
    public record Host(
            StoredOffsets offsets,
            BackgroundExecutor background,
            WakeupClock clock,
            TaskActivity activity,
            Supplier<TopicClient> topics) {}

    private final Host host;
    private final SchemaJournal journal;
    private final SchemaLoader schemas;
    private final OffsetCommitBarrier commitBarrier;
    private final RecordEmitter emitter;
    private final ReadBudget budget;
    private final SplitFactory factory;
    private final UnmatchedRules unmatchedRules;
    private final TopicRoutes routes;
    private final Reconciler reconciler;
    private long evictAt;
    private @Nullable RuntimeException failure;

    public SplitReaders(
            HeadwaterConfig settings,
            Database database,
            List<AssignedSplit> splits,
            @Nullable List<String> knownSplitIds,
            long beganMillis,
            Host host) {

        this.host = host;
        journal = new SchemaJournal(settings, host.topics());
        schemas = new SchemaLoader(settings, host.offsets(), journal);
        commitBarrier = new OffsetCommitBarrier(host.offsets(), host.background(), host.clock());
        SchemaBarrier barrier =
                new SchemaBarrier(commitBarrier, journal, schemas.records(), host.background(), host.clock());
        emitter = new RecordEmitter(
                settings.connectorName(),
                schemas.records(),
                barrier,
                new CommitPoints(new TransactionConfig(settings).definesBoundaries()));
        budget = new ReadBudget(settings, host.clock());
        routes = new TopicRoutes(new ReconcileConfig(settings), host.offsets());
        reconciler = new Reconciler(
                settings,
                database,
                schemas,
                emitter,
                routes,
                host.topics(),
                host.background(),
                host.clock(),
                host.activity());
        emitter.onSent(reconciler::sent);
        if (ComparisonSchedule.interval(settings, database).isPresent()) {
            schemas.records().includeDigests();
        }
        TruncateCheck truncates = new TruncateCheck(settings, schemas.records(), routes, host.topics());
        StartJournal starts = new StartJournal(settings, schemas.records(), host.topics());
        factory = new SplitFactory(
                settings, database, host, schemas, starts, emitter, budget, reconciler, truncates, beganMillis);
        unmatchedRules = new UnmatchedRules(
                new RecordConfig(settings), database, splits, host.offsets(), host.background(), host.clock());
        evictAt = host.clock().now() + IDLE_TABLE_MILLIS;
        host.background()
                .run(() -> StartupScan.take(database, schemas, host.offsets(), knownSplitIds, beganMillis), scan -> {
                    scan.report(settings, emitter);
                    scan.tables().forEach(table -> storeReadBack(table, splits, database));
                    start(splits, null);
                });
    }

    /** Applies the outcome of a background job. */
    public void apply(Runnable outcome) {
        try {
            outcome.run();
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    /**
     * Advances the splits that are due, and returns records of at most about this much heap. Records that precede a
     * failure are returned before it is thrown, so that the stored offset ends right in front of the cause.
     */
    public List<OutgoingRecord> poll(long maxBytes) {
        apply(host.clock()::runDue);
        unmatchedRules.takeWarnings().forEach(emitter::warn);
        routes.storeNew(host.background(), emitter);
        try {
            emitter.emit(maxBytes);
        } catch (RuntimeException e) {
            // This failure is earlier in the order of records than any that was found before.
            failure = null;
            fail(e);
        }
        // The next reads begin now, and go on while the worker sends these records.
        apply(host.clock()::runDue);
        if (host.clock().now() >= evictAt) {
            evictAt = host.clock().now() + IDLE_TABLE_MILLIS;
            schemas.records().evictIdleTables();
        }
        if (failure != null && (emitter.isDrained() || (commitBarrier.hasFailed() && !emitter.canEmit()))) {
            throw failure;
        }
        return emitter.take();
    }

    /** Whether {@link #poll} has something to return or throw without a further outcome. */
    public boolean isReady() {
        return emitter.canEmit() || (failure != null && emitter.isDrained());
    }

    /** Has the next poll return a status record, however small its budget. */
    public void report(String kind, String message) {
        emitter.report(new Status(kind, StoredOffsets.NO_SPLIT, null, message, null, null), OutgoingRecord.Role.STATE);
    }

    public long schemaConflicts() {
        return emitter.schemaConflicts();
    }

    /** Called from the worker's threads, with where a record was written, or null if it was dropped. */
    public void settled(OutgoingRecord record, @Nullable RecordMetadata written) {
        if (written != null && record.role() == OutgoingRecord.Role.ROW) {
            routes.written(record.topic(), written.topic());
        } else if (record.role() == OutgoingRecord.Role.ROW) {
            routes.dropped(record.topic());
        }
        record.settle(written);
    }

    @Override
    public void close() {
        reconciler.close();
    }

    private void fail(RuntimeException cause) {
        if (failure == null) {
            failure = cause;
        }
        emitter.close();
    }

    /** Only a task that writes to a topic may store its schema: another's could replace a later one. */
    private void storeReadBack(Table table, List<AssignedSplit> splits, Database database) {
        Map<String, ?> schema = journal.unstored(schemas.records().topic(table));
        if (schema != null && splits.stream().anyMatch(split -> database.owns(split.id(), table))) {
            emitter.announceUnstored(table, schema);
        }
    }

    private void start(List<AssignedSplit> splits, @Nullable SplitOffset parent) {
        budget.addFeeds(splits.size());
        for (AssignedSplit split : splits) {
            var unused = new SplitReader(split, parent, factory, commitBarrier, divided -> {
                host.activity().forget(split.id());
                budget.addFeeds(-1);
                start(split.successors(divided), divided);
            });
        }
    }
}
