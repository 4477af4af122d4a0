package io.headwater.runtime.reconcile;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Database;
import io.headwater.spi.optional.IncompleteFeed;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Asks for a comparison of each split's tables every {@code reconcile.interval}, also across restarts. */
public final class ComparisonSchedule {
    private final Database database;
    private final Collection<ReconciledSplit> splits;
    private final StaleRowPolicy policy;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;

    /** Zero if tables are never compared. */
    private final long intervalMillis;

    private long nextAt = Long.MAX_VALUE;

    ComparisonSchedule(
            HeadwaterConfig settings,
            Database database,
            Collection<ReconciledSplit> splits,
            BackgroundExecutor background,
            WakeupClock clock) {
        this.database = database;
        this.splits = splits;
        this.policy = new StaleRowPolicy(settings);
        this.wakeup = clock.wakeup(this::requestIfDue);
        this.background = wakeup.wakingAfter(background);
        this.intervalMillis =
                interval(settings, database).map(Duration::toMillis).orElse(0L);
    }

    /** How often tables are compared, if they are. */
    public static Optional<Duration> interval(HeadwaterConfig settings, Database database) {
        ReconcileConfig config = new ReconcileConfig(settings);
        return config.interval(
                        database instanceof IncompleteFeed feed ? feed.defaultReconcileInterval() : Optional.empty())
                .filter(interval -> config.readsTopics() && !config.keepsStaleRows());
    }

    /** Whether tables are compared only because the feed misses deletes, and not because the user has asked for it. */
    static boolean servesOnlyDeletes(HeadwaterConfig settings, Database database) {
        return database instanceof IncompleteFeed feed
                && !feed.missesWrites()
                && new ReconcileConfig(settings).interval(Optional.empty()).isEmpty();
    }

    void add(ReconciledSplit split) {
        if (intervalMillis > 0) {
            long seconds = (System.currentTimeMillis() - split.state().comparedMillis()) / 1000;
            long elapsed = Math.max(0, seconds) * 1000;
            split.compareAt = wakeup.now() + Math.max(0, intervalMillis - elapsed);
            nextAt = Math.min(nextAt, split.compareAt);
            wakeup.wake();
        }
    }

    private void requestIfDue() {
        if (nextAt != Long.MAX_VALUE && wakeup.isDue(nextAt)) {
            nextAt = Long.MAX_VALUE;
            background.run(database::tables, this::request);
        }
    }

    /** Asks for a comparison out of turn. Returns the tables that are busy, and so have to be asked for again. */
    List<Table> compareNow(List<Table> tables) {
        ReconcileState.Request request = ReconcileState.Request.of(ReconcileState.Method.COMPARE);
        Map<Boolean, List<Table>> byBusy = tables.stream()
                .collect(Collectors.partitioningBy(table -> splits.stream().anyMatch(split -> isBusy(split, table))));
        splits.forEach(split -> request(split, requireNonNull(byBusy.get(false)), request));
        return requireNonNull(byBusy.get(true));
    }

    private static boolean isBusy(ReconciledSplit split, Table table) {
        return split.state().methodOf(table) != null
                || split.tracker.offset().snapshots().contains(table);
    }

    private void request(ReconciledSplit split, List<Table> tables, ReconcileState.Request request) {
        ReconcileState state = split.state();
        Set<Table> snapshots = split.tracker.offset().snapshots().tables();
        List<Table> due = tables.stream()
                .filter(table -> state.methodOf(table) == null && !snapshots.contains(table))
                .filter(table -> database.owns(split.id, table))
                .toList();
        split.tracker.changeReconciliation(policy.request(state, due, request));
        split.wakeup.wake();
    }

    private void request(List<Table> tables) {
        ReconcileState.Request request = ReconcileState.Request.of(ReconcileState.Method.COMPARE);
        for (ReconciledSplit split : splits) {
            // Splits that are nearly due come along, so that those of one table are compared together.
            if (split.compareAt <= wakeup.now() + intervalMillis / 10) {
                request(split, tables, request);
                split.tracker.changeReconciliation(split.state().comparedAt(System.currentTimeMillis()));
                split.compareAt = wakeup.now() + intervalMillis;
            }
            nextAt = Math.min(nextAt, split.compareAt);
        }
    }
}
