package io.headwater.engine.read;

import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The splits of one task. The task hands it the outcomes of background jobs, and polls it for records. */
public final class Readers {
    private static final long IDLE_TABLE_MILLIS = 60_000;

    /** What a task lends its readers. */
    public record Host(StoredOffsets offsets, Background background, Agenda agenda, Activity activity) {}

    private final Settings settings;
    private final Database database;
    private final long beganMillis;
    private final Host host;
    private final Schemas schemas;
    private final StoreWait storeWait;
    private final Emitter emitter;
    private final Budget budget;
    private final UnmatchedRules unmatchedRules;
    private long restAt;
    private @Nullable RuntimeException failure;

    public Readers(
            Settings settings,
            Database database,
            List<Assigned> splits,
            @Nullable List<String> roster,
            long beganMillis,
            Host host) {
        this.settings = settings;
        this.database = database;
        this.beganMillis = beganMillis;
        this.host = host;
        schemas = new Schemas(settings, host.offsets());
        storeWait = new StoreWait(host.offsets(), host.background(), host.agenda());
        SchemaBarrier barrier = new SchemaBarrier(storeWait, schemas.records().schemasGrow());
        emitter = new Emitter(settings.connectorName(), schemas.records(), barrier);
        budget = new Budget(settings, host.agenda());
        unmatchedRules = new UnmatchedRules(
                new RecordSettings(settings), database, splits, host.offsets(), host.background(), host.agenda());
        restAt = host.agenda().now() + IDLE_TABLE_MILLIS;
        host.background().run(() -> Survey.take(database, schemas, host.offsets(), roster, beganMillis), survey -> {
            survey.report(settings, emitter);
            start(splits);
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
     * Advances the splits that have news, and returns records of about this much heap at most. What came before a
     * failure is returned before that is thrown, so that the stored offset ends right in front of the cause.
     */
    public List<Outgoing> poll(long maxBytes) {
        apply(host.agenda()::runDue);
        unmatchedRules.takeWarnings().forEach(emitter::warn);
        try {
            emitter.emit(maxBytes);
        } catch (RuntimeException e) {
            // This cause lies in front of any that was found earlier.
            failure = null;
            fail(e);
        }
        // The next reads begin now, and go on while the worker sends these records.
        apply(host.agenda()::runDue);
        if (host.agenda().now() >= restAt) {
            restAt = host.agenda().now() + IDLE_TABLE_MILLIS;
            schemas.records().restIdleTables();
        }
        if (failure != null && (emitter.isDrained() || (storeWait.hasFailed() && !emitter.canEmit()))) {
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
        emitter.report(new Status(kind, StoredOffsets.NO_SPLIT, null, message, null, null), Outgoing.Role.STATE);
    }

    public long schemaConflicts() {
        return emitter.schemaConflicts();
    }

    private void fail(RuntimeException cause) {
        if (failure == null) {
            failure = cause;
        }
        emitter.close();
    }

    private void start(List<Assigned> splits) {
        budget.addFeeds(splits.size());
        for (Assigned split : splits) {
            var unused = new SplitReader(split, host.agenda(), storeWait, this::contextOf, successors -> {
                budget.addFeeds(-1);
                start(successors);
            });
        }
    }

    private Context contextOf(Agenda.Alarm alarm) {
        return new Context(
                settings,
                database,
                schemas.records(),
                schemas,
                host.offsets(),
                emitter,
                alarm.ringingAfter(host.background()),
                alarm,
                budget,
                host.activity(),
                beganMillis);
    }
}
