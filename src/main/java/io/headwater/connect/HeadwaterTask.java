package io.headwater.connect;

import static java.util.Objects.requireNonNull;

import io.headwater.connect.assignment.TaskAssignment;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.spi.DatabaseType;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * Reads its splits into records. Every record's offset is an exact resume point, so a worker may commit after any of
 * them: an exactly-once worker then loses and repeats nothing, and an at-least-once worker loses nothing.
 */
public abstract class HeadwaterTask extends SourceTask {
    private final DatabaseType type;
    private volatile @Nullable RunningTask running;

    protected HeadwaterTask(DatabaseType type) {
        this.type = type;
    }

    @Override
    public String version() {
        return HeadwaterConnector.release();
    }

    /** Does not connect, since an error here fails the task, while an outage should be retried. */
    @Override
    public void start(Map<String, String> config) {
        running = new RunningTask(type, ConnectorConfigs.parse(type, config), TaskAssignment.of(config), context);
    }

    @Override
    public @Nullable List<SourceRecord> poll() throws InterruptedException {
        List<SourceRecord> records = requireNonNull(running).poll();
        return records.isEmpty() ? null : records;
    }

    @Override
    public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        RunningTask task = running;
        if (task != null && record instanceof OutgoingRecord outgoing) {
            task.deliveryTracker().settled(outgoing, metadata != null);
            task.readers().ifPresent(readers -> readers.settled(outgoing, metadata));
        }
    }

    @Override
    public void commit() {
        RunningTask task = running;
        if (task != null) {
            task.committed();
        }
    }

    @Override
    public void stop() {
        RunningTask task = running;
        if (task != null) {
            task.stop();
        }
    }
}
