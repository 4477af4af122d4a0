package io.headwater.metrics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Metrics;

/** Publishes under the MBean name that newer workers give plugin metrics, so one set of alert rules serves both. */
final class JmxGauges implements Gauges {
    /** The latest task under each name, which alone may unregister its MBean. */
    private static final Map<Map<String, String>, Metrics> OWNERS = new ConcurrentHashMap<>();

    private final Metrics metrics = new Metrics();
    private final Map<String, String> tags = new LinkedHashMap<>();

    JmxGauges(String connector, int task) {
        // A new Metrics has a count of its metrics, whose name would clash with the worker's own.
        List.copyOf(metrics.metrics().keySet()).forEach(metrics::removeMetric);
        JmxReporter reporter = new JmxReporter();
        reporter.contextChange(new KafkaMetricsContext("kafka.connect"));
        metrics.addReporter(reporter);
        tags.put("connector", connector);
        tags.put("task", Integer.toString(task));
        Metrics former = OWNERS.put(tags, metrics);
        if (former != null) {
            former.close();
        }
    }

    @Override
    public void add(String name, String description, DoubleSupplier value) {
        Measurable gauge = (config, now) -> value.getAsDouble();
        metrics.addMetric(metrics.metricName(name, "plugins", description, tags), gauge);
    }

    @Override
    public void close() {
        if (OWNERS.remove(tags, metrics)) {
            metrics.close();
        }
    }
}
