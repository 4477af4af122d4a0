package io.headwater.engine.read;

import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Message;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Database;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The splits of one task. The task applies the outcomes of background jobs, and calls {@link #advance} after each. */
public final class Readers {
    private static final Logger LOG = LoggerFactory.getLogger(Readers.class);
    private static final long IDLE_TABLE_MILLIS = 60_000;

    /** What a task lends its readers. */
    public record Host(
            StoredOffsets offsets, Background background, Agenda agenda, Activity activity, Consumer<Outgoing> out) {}

    private final Context context;
    private final Deque<SplitReader> readers = new ArrayDeque<>();
    private final UnmatchedRules unmatchedRules;
    private long restAt;

    public Readers(
            Settings settings,
            Database database,
            List<Assigned> splits,
            @Nullable List<String> roster,
            long beganMillis,
            Host host) {
        Schemas schemas = new Schemas(settings, host.offsets());
        context = new Context(
                settings,
                database,
                schemas.records(),
                schemas,
                host.offsets(),
                host.background(),
                host.agenda(),
                new Budget(settings, host.agenda()),
                host.activity(),
                host.out(),
                beganMillis);
        unmatchedRules = new UnmatchedRules(
                new RecordSettings(settings), database, splits, host.offsets(), host.background(), host.agenda());
        restAt = host.agenda().now() + IDLE_TABLE_MILLIS;
        host.background().run(() -> Survey.take(roster, context), survey -> {
            survey.report(context);
            splits.forEach(split -> readers.add(new SplitReader(split, context)));
        });
    }

    public void advance() {
        for (Status warning : unmatchedRules.takeWarnings()) {
            LOG.warn("{}: {}", context.settings().connectorName(), warning.message());
            Message status = context.records().status(warning);
            context.out().accept(new Outgoing(Map.of("status", warning.kind()), null, status, Outgoing.Role.NOTICE));
        }
        context.budget().shareAmong(readers.size());
        for (int i = readers.size(); i > 0; i--) {
            SplitReader reader = readers.remove();
            List<Assigned> successors = reader.advance();
            if (successors.isEmpty()) {
                readers.add(reader);
            }
            successors.forEach(split -> readers.add(new SplitReader(split, context)));
        }
        // Whoever is first gets the free chunks, so they take turns.
        if (!readers.isEmpty()) {
            readers.add(readers.remove());
        }
        if (context.agenda().now() >= restAt) {
            restAt = context.agenda().now() + IDLE_TABLE_MILLIS;
            context.records().restIdleTables();
        }
    }

    public long schemaConflicts() {
        return context.records().schemaConflicts();
    }
}
