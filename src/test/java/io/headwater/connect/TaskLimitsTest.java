package io.headwater.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.SourceException;
import io.headwater.rig.LocalTask;
import java.io.EOFException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A connector and its task on their real threads, with the test in the worker's place. */
@Timeout(60)
class TaskLimitsTest {
    private static final RecordMetadata WRITTEN = new RecordMetadata(new TopicPartition("any", 0), 0, 0, 0, 0, 0);

    private final Generated database = new Generated();
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();
    private final CompletableFuture<Exception> raised = new CompletableFuture<>();
    private final HeadwaterConnector connector = new HeadwaterConnector(database, HeadwaterTask.class) {};
    private final HeadwaterTask task = new HeadwaterTask(database) {};

    @AfterEach
    void stop() {
        task.stop();
        connector.stop();
    }

    @Test
    void theWorkerHoldsASmallMultipleOfTheQueuesSize() throws InterruptedException {
        // Each row is 100 bytes to the driver, and at least 10 KB as a record.
        String text = "x".repeat(10_000);
        database.rowsInFeed = 3000;
        database.row = number -> Map.of("text", text);
        start("queue.max.bytes=1000000");

        for (int acknowledged = 0; acknowledged < 3000; ) {
            List<SourceRecord> held = new ArrayList<>();
            for (int polls = 0; polls < 10 && acknowledged + held.size() < 3000; polls++) {
                List<SourceRecord> records = poll();
                records.stream().filter(LocalTask::isRow).forEach(held::add);
                records.stream().filter(record -> !LocalTask.isRow(record)).forEach(this::acknowledge);
            }
            assertThat(held.size()).isLessThanOrEqualTo(201);
            held.forEach(this::acknowledge);
            acknowledged += held.size();
        }
    }

    @Test
    void aThousandSplitsShareFewThreadsAndNoneIsStarved() throws InterruptedException {
        CountDownLatch never = new CountDownLatch(1);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        database.tables = 1000;
        database.rowsInFeed = 1;
        database.onPoll = split -> {
            threads.add(Thread.currentThread());
            int number = Integer.parseInt(split.substring(1));
            if (number < 400) {
                throw SourceException.outage("This range is down.");
            }
            if (number < 450) {
                try {
                    never.await();
                } catch (InterruptedException e) {
                    throw SourceException.outage("Stopped.");
                }
            }
        };
        start("start.from=now");

        Set<String> topics = new HashSet<>();
        while (topics.size() < 550) {
            List<SourceRecord> records = poll();
            records.forEach(this::acknowledge);
            records.stream().filter(LocalTask::isRow).map(SourceRecord::topic).forEach(topics::add);
        }
        assertThat(threads.size()).isLessThan(300);
    }

    @Test
    void anErrorInDiscoveryFailsTheConnector() throws Exception {
        start("discovery.interval=1s");
        database.onListing = () -> {
            throw new NoClassDefFoundError("content");
        };
        assertThat(raised.get(20, TimeUnit.SECONDS))
                .hasMessageContaining("NoClassDefFoundError")
                .hasMessageNotContaining("content");
    }

    @Test
    void anUnexpectedErrorKeepsItsCausesButNoneOfTheirMessages() {
        Exception root = new EOFException("content");
        RuntimeException error =
                new IllegalStateException("content", new ArithmeticException("content").initCause(root));
        root.initCause(error);

        SourceException fault = SourceException.unexpected(error);

        assertThat(Utils.stackTrace(fault))
                .containsSubsequence("IllegalStateException", "ArithmeticException", "EOFException")
                .doesNotContain("content");
        assertThat(fault.getCause().getCause().getStackTrace()).isEqualTo(root.getStackTrace());
    }

    private void start(String... settings) {
        Map<String, String> config = Generated.config(settings);
        Context context = new Context(config, offsets, raised);
        connector.initialize(context);
        connector.start(config);
        task.initialize(context);
        task.start(connector.taskConfigs(1).get(0));
    }

    private List<SourceRecord> poll() throws InterruptedException {
        List<SourceRecord> records = Objects.requireNonNullElse(task.poll(), List.of());
        records.forEach(offsets::store);
        return records;
    }

    private void acknowledge(SourceRecord record) {
        task.commitRecord(record, WRITTEN);
    }

    private record Context(
            Map<String, String> configs, OffsetStorageReader offsetStorageReader, CompletableFuture<Exception> raised)
            implements SourceConnectorContext, SourceTaskContext {
        @Override
        public void requestTaskReconfiguration() {}

        @Override
        public void raiseError(Exception error) {
            raised.complete(error);
        }

        @Override
        public PluginMetrics pluginMetrics() {
            return null;
        }
    }
}
