package io.headwater.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.junit.jupiter.api.Test;

/** A worker starts a task anew while its former self, which waits for a broker, has yet to end. */
class GaugesTest {
    @Test
    void pluginMetricsArePublishedOnceTheFormerTasksAreGone() throws IOException {
        try (Metrics worker = new Metrics()) {
            PluginMetricsImpl former = new PluginMetricsImpl(worker, Map.of("task", "0"));
            new PluginGauges(former).add("connected", "", () -> 1);
            Gauges next = new PluginGauges(new PluginMetricsImpl(worker, Map.of("task", "0")));
            next.add("connected", "", () -> 2);
            next.publishWaiting();

            former.close();
            next.publishWaiting();

            assertThat(worker.metric(worker.metricName("connected", "plugins", "", Map.of("task", "0")))
                            .metricValue())
                    .isEqualTo(2.0);
        }
    }

    @Test
    void theFormerTasksEndLeavesTheNextOnesBean() throws JMException {
        Gauges former = new JmxGauges("overlap", 0);
        former.add("connected", "", () -> 1);
        Gauges next = new JmxGauges("overlap", 0);
        next.add("connected", "", () -> 2);

        former.close();

        ObjectName bean = new ObjectName("kafka.connect:type=plugins,connector=overlap,task=0");
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "connected"))
                .isEqualTo(2.0);
        next.close();
        assertThat(ManagementFactory.getPlatformMBeanServer().isRegistered(bean))
                .isFalse();
    }
}
