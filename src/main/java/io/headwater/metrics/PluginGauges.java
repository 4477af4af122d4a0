package io.headwater.metrics;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.source.SourceTaskContext;

/** The only class that names {@link PluginMetrics}, which workers before 4.1 lack. */
final class PluginGauges implements Gauges {
    private final PluginMetrics metrics;

    private final Map<MetricName, Measurable> waiting = new HashMap<>();

    PluginGauges(PluginMetrics metrics) {
        this.metrics = metrics;
    }

    static Optional<Gauges> of(SourceTaskContext context) {
        try {
            return Optional.ofNullable(context.pluginMetrics()).map(PluginGauges::new);
        } catch (NoSuchMethodError | NoClassDefFoundError e) {
            return Optional.empty();
        }
    }

    @Override
    public synchronized void add(String name, String description, DoubleSupplier value) {
        waiting.put(metrics.metricName(name, description, new LinkedHashMap<>()), (config, now) -> value.getAsDouble());
        publishWaiting();
    }

    @Override
    public synchronized void publishWaiting() {
        waiting.entrySet().removeIf(gauge -> publish(gauge.getKey(), gauge.getValue()));
    }

    private boolean publish(MetricName name, Measurable gauge) {
        try {
            metrics.addMetric(name, gauge);
            return true;
        } catch (IllegalArgumentException taken) {
            return false;
        }
    }

    /** The worker removes a task's plugin metrics itself. */
    @Override
    public void close() {}
}
