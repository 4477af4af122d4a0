package io.headwater.runtime.reconcile;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.record.config.RecordConfig;
import io.headwater.replay.TopicClient;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Database;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task's reconciliations. All of the task's requests for one topic are met together, so that the topic is read
 * once. One comparison and one sweep or clear run at a time, so a drop never waits for a long comparison.
 */
public final class Reconciler implements AutoCloseable {
    private static final long IDLE_CLIENT_MILLIS = 60_000;

    private final Database database;
    private final SchemaLoader schemas;
    private final RecordEmitter emitter;
    private final BackgroundExecutor background;
    private final TaskActivity activity;
    private final WakeupClock.Wakeup wakeup;
    private final TopicScanFactory scans;
    private final ComparisonSchedule schedule;
    private final AddedPartitions addedPartitions;
    private final boolean mergesTables;
    private final Set<Operation> repaired = EnumSet.noneOf(Operation.class);
    private final Set<ReconciledSplit> splits = new LinkedHashSet<>();
    private final List<Lane> lanes;
    private boolean requestsChanged;

    public Reconciler(
            HeadwaterConfig settings,
            Database database,
            SchemaLoader schemas,
            RecordEmitter emitter,
            TopicRoutes routes,
            Supplier<TopicClient> clients,
            BackgroundExecutor background,
            WakeupClock clock,
            TaskActivity activity) {
        this.database = database;
        this.schemas = schemas;
        this.emitter = emitter;
        this.background = background;
        this.activity = activity;
        this.wakeup = clock.wakeup(this::advance);
        this.scans = new TopicScanFactory(settings, database, schemas.records(), routes);
        this.schedule = new ComparisonSchedule(settings, database, splits, background, clock);
        this.mergesTables = new RecordConfig(settings).mergesTables();
        Lane comparisons = new Lane(true, clients.get());
        this.lanes = List.of(new Lane(false, clients.get()), comparisons);
        this.addedPartitions = new AddedPartitions(scans, comparisons.client, schedule, background, clock);
        repaired.addAll(settings.operations());
        // A user who chose no snapshot did not ask for the rows that were there before.
        if (!(settings.start() instanceof Start.Snapshot)) {
            repaired.remove(Operation.CREATE);
        }
    }

    public void add(ReconciledSplit split) {
        splits.add(split);
        schedule.add(split);
        addedPartitions.splitStarted();
    }

    public void remove(ReconciledSplit split) {
        split.ended = true;
        splits.remove(split);
        requestsChanged = true;
        wakeup.wake();
    }

    /** Called whenever a split has advanced. */
    public void notice(ReconciledSplit split) {
        if (split.hasProgressed()) {
            requestsChanged = true;
            wakeup.wake();
        }
    }

    /** Called for each row or delete that a stream or a snapshot has just sent. */
    public void sent(Change change) {
        addedPartitions.changed(change.table());
        for (int i = 0; i < lanes.size(); i++) {
            Reconciliation running = lanes.get(i).running;
            if (running != null) {
                running.sent(change);
            }
        }
    }

    private void advance() {
        lanes.forEach(Lane::advance);
        if (requestsChanged && !emitter.isClosed()) {
            requestsChanged = false;
            activity.tablesToReconcile = splits.stream()
                    .flatMap(split -> split.state().pending().keySet().stream())
                    .distinct()
                    .count();
            lanes.forEach(Lane::startNext);
        }
    }

    /** The first topic's targets that can begin. A sweep waits for the snapshots of all that share its topic. */
    private List<ReconcileTarget> nextTargets(boolean comparisons) {
        Map<Object, List<ReconcileTarget>> byTopic = new LinkedHashMap<>();
        Set<Object> waiting = new HashSet<>();
        for (ReconciledSplit split : splits) {
            Set<Table> snapshots = split.state().pending().isEmpty()
                    ? Set.of()
                    : split.tracker.offset().snapshots().tables();
            split.state().pending().forEach((table, request) -> {
                ReconcileTarget target = new ReconcileTarget(split, table, request);
                Object topic = mergesTables ? schemas.records().topic(table) : table;
                if (request.method() == ReconcileState.Method.SWEEP && snapshots.contains(table)) {
                    waiting.add(topic);
                } else if (target.isComparison() == comparisons) {
                    List<ReconcileTarget> together = byTopic.computeIfAbsent(topic, first -> new ArrayList<>());
                    // A comparison's checkpoints hold hashes that begin with its mark, so an index serves only one.
                    if (!comparisons
                            || together.isEmpty()
                            || together.get(0).request().equals(request)) {
                        together.add(target);
                    }
                }
            });
        }
        return byTopic.entrySet().stream()
                .filter(topic -> !waiting.contains(topic.getKey())
                        || topic.getValue().stream()
                                .anyMatch(target -> target.request().method() != ReconcileState.Method.SWEEP))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(List.of());
    }

    /** On any thread, once the task has stopped polling. */
    @Override
    public void close() {
        for (Lane lane : lanes) {
            Reconciliation running = lane.running;
            if (running != null) {
                running.close();
            }
            lane.client.close();
        }
    }

    /** Runs one reconciliation after another, and disconnects from Kafka when it has had none for a while. */
    private final class Lane {
        private final boolean comparisons;
        private final TopicClient client;
        private @Nullable Reconciliation running;
        private List<ReconcileTarget> served = List.of();
        private long startedAt;
        private long disconnectAt = Long.MAX_VALUE;

        Lane(boolean comparisons, TopicClient client) {
            this.comparisons = comparisons;
            this.client = client;
        }

        void advance() {
            if (running != null && !running.advance()) {
                running = null;
                if (comparisons) {
                    addedPartitions.compared(served, wakeup.now() - startedAt);
                }
                requestsChanged = true;
                disconnectAt = wakeup.now() + IDLE_CLIENT_MILLIS;
            }
            if (running == null && disconnectAt != Long.MAX_VALUE && wakeup.isDue(disconnectAt)) {
                disconnectAt = Long.MAX_VALUE;
                background.runQuietly(client::close);
            }
        }

        void startNext() {
            List<ReconcileTarget> targets = running == null ? nextTargets(comparisons) : List.of();
            if (!targets.isEmpty()) {
                // Splits take turns, or one whose comparisons recur quickly would keep the others waiting.
                List<ReconciledSplit> last =
                        targets.stream().map(ReconcileTarget::split).toList();
                last.forEach(splits::remove);
                splits.addAll(last);
                served = targets;
                startedAt = wakeup.now();
                running = new Reconciliation(
                        targets,
                        client,
                        scans,
                        new StaleRowDeletes(database, schemas),
                        repaired,
                        new ReconcileSteps(targets, emitter, background, wakeup),
                        new ReconcileProgress(targets, schemas.records(), activity, wakeup));
                running.start();
            }
        }
    }
}
