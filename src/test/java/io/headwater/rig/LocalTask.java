package io.headwater.rig;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.slf4j.LoggerFactory;

/**
 * A connector's one task in this JVM, with real drivers but no worker. It is for tests that must stop it after an exact
 * record, and for measuring. An offset is stored as soon as its record is handed out.
 */
public final class LocalTask implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final RecordMetadata WRITTEN = new RecordMetadata(new TopicPartition("any", 0), 0, 0, 0, 0, 0);

    private final Offsets offsets;
    private final SourceConnector connector;
    private final SourceTask task;
    private final Deque<SourceRecord> polled = new ArrayDeque<>();

    /** What outlives a task. */
    public static final class Offsets implements OffsetStorageReader {
        private final Map<Map<String, ?>, Map<String, ?>> stored = new ConcurrentHashMap<>();

        public void store(SourceRecord record) {
            if (record.sourceOffset() != null) {
                stored.put(record.sourcePartition(), record.sourceOffset());
            }
        }

        public Map<Map<String, ?>, Map<String, ?>> all() {
            return stored;
        }

        @Override
        public <T> Map<String, Object> offset(Map<String, T> partition) {
            Map<String, ?> offset = stored.get(partition);
            return offset == null ? null : new HashMap<>(offset);
        }

        @Override
        public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> partitions) {
            Map<Map<String, T>, Map<String, Object>> found = new HashMap<>();
            partitions.forEach(partition -> found.put(partition, offset(partition)));
            return found;
        }
    }

    public LocalTask(SourceConnector connector, Map<String, String> config, Offsets offsets) {
        this.offsets = offsets;
        this.connector = connector;
        Context context = new Context(config, offsets);
        connector.initialize(context);
        connector.start(config);
        try {
            task = (SourceTask) connector.taskClass().getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        task.initialize(context);
        task.start(connector.taskConfigs(1).get(0));
    }

    /** One call of the task's {@code poll}. */
    public List<SourceRecord> poll() {
        List<SourceRecord> records = pollTask();
        records.forEach(offsets::store);
        return records;
    }

    /** Records up to and with the first that matches. Closing right after this is a crash after exactly that record. */
    public List<SourceRecord> until(Predicate<SourceRecord> last) {
        List<SourceRecord> records = new ArrayList<>();
        Instant deadline = Instant.now().plus(PATIENCE);
        while (Instant.now().isBefore(deadline)) {
            SourceRecord record = polled.poll();
            if (record == null) {
                polled.addAll(pollTask());
                continue;
            }
            offsets.store(record);
            records.add(record);
            if (last.test(record)) {
                return records;
            }
        }
        throw new AssertionError("The awaited record was not among " + records.size() + " in " + PATIENCE);
    }

    /** The next records that are not on the status topic. */
    public List<SourceRecord> rows(int count) {
        return Stream.generate(() -> until(LocalTask::isRow))
                .limit(count)
                .map(records -> records.get(records.size() - 1))
                .toList();
    }

    public static boolean isRow(SourceRecord record) {
        return !record.topic().endsWith(".status");
    }

    private List<SourceRecord> pollTask() {
        try {
            List<SourceRecord> records = Objects.requireNonNullElse(task.poll(), List.of());
            for (SourceRecord record : records) {
                task.commitRecord(record, WRITTEN);
            }
            return records;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        task.stop();
        connector.stop();
    }

    private record Context(Map<String, String> configs, OffsetStorageReader offsetStorageReader)
            implements SourceConnectorContext, SourceTaskContext {
        @Override
        public void requestTaskReconfiguration() {}

        @Override
        public void raiseError(Exception error) {
            LoggerFactory.getLogger(LocalTask.class).error("The connector failed", error);
        }

        @Override
        public PluginMetrics pluginMetrics() {
            return null;
        }
    }
}
