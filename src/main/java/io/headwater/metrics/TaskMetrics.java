package io.headwater.metrics;

import io.headwater.config.EnumValidator;
import io.headwater.model.Operation;
import io.headwater.offset.SnapshotState;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.schedule.Retry;
import io.headwater.runtime.split.SplitReaders;
import io.headwater.spi.Meters;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/** A task's metrics: Connect's plugin metrics on workers that have them (4.1 and later), JMX on the others. */
public final class TaskMetrics implements Meters, AutoCloseable {
    private final Gauges gauges;
    private final Map<String, DoubleAdder> counters = new ConcurrentHashMap<>();

    public TaskMetrics(String connector, int task, SourceTaskContext context) {
        gauges = PluginGauges.of(context).orElseGet(() -> new JmxGauges(connector, task));
    }

    public void watch(
            TaskActivity activity,
            Retry retry,
            DeliveryTracker deliveryTracker,
            Supplier<@Nullable SplitReaders> readers) {
        for (Operation operation : Operation.values()) {
            String name = EnumValidator.spelling(operation);
            gauges.add("events-" + name + "-total", "Changes sent as " + name, () -> activity.sent(operation));
        }
        gauges.add(
                "lag-seconds",
                "Age of the last change read, even if filtered out; 0 when caught up",
                activity::lagSeconds);
        gauges.add("seconds-since-read", "Time since the slowest feed last answered", activity::secondsSinceRead);
        gauges.add(
                "connected",
                "1, or 0 before connecting and while an outage is retried",
                () -> readers.get() == null || retry.inOutage() ? 0 : 1);
        gauges.add("retries-total", "Failed calls that were tried again", retry::retries);
        gauges.add("queue-bytes", "Bytes read and not yet handed to the worker", activity::heldBytes);
        gauges.add(
                "snapshot-tables-remaining",
                "Tables whose snapshot is waiting or in progress",
                activity::tablesToSnapshot);
        gauges.add(
                "snapshot-rows-done",
                "Rows done of the snapshots in progress",
                () -> activity.snapshots()
                        .mapToLong(SnapshotState.TableSnapshot::rowsDone)
                        .sum());
        gauges.add(
                "snapshot-rows-expected",
                "Rows expected of the snapshots in progress",
                () -> activity.snapshots()
                        .mapToLong(snapshot -> Math.max(0, snapshot.rowsExpected()))
                        .sum());
        gauges.add(
                "reconcile-tables-remaining",
                "Tables that wait to be reconciled, or are being",
                () -> activity.tablesToReconcile);
        gauges.add(
                "reconcile-records-read-total",
                "Records that reconciliation has read from topics",
                activity.reconcileRecordsRead::get);
        gauges.add(
                "reconcile-deletes-total", "Stale rows that reconciliation deleted", activity.reconciledDeletes::get);
        gauges.add(
                "reconcile-rows-total",
                "Rows that reconciliation sent because they were missing or differed",
                activity.reconciledRows::get);
        gauges.add(
                "schema-conflicts-total",
                "Values that their field's type could not hold",
                () -> Optional.ofNullable(readers.get())
                        .map(SplitReaders::schemaConflicts)
                        .orElse(0L));
        gauges.add(
                "headroom-seconds",
                "How long the connector could stay down before its position expires; NaN if unknown",
                activity::headroomSeconds);
        gauges.add("status-records-dropped-total", "Status records that a transform dropped", deliveryTracker::dropped);
        gauges.add(
                "unacknowledged-seconds",
                "How long a record has waited for Kafka",
                deliveryTracker::longestWaitSeconds);
    }

    @Override
    public DoubleConsumer counter(String name, String description) {
        return counters.computeIfAbsent(name, absent -> {
            DoubleAdder counter = new DoubleAdder();
            gauges.add(name, description, counter::sum);
            return counter;
        })::add;
    }

    /** Called at each poll. */
    public void publishWaiting() {
        gauges.publishWaiting();
    }

    @Override
    public void close() {
        gauges.close();
    }
}
