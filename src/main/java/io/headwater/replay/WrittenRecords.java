package io.headwater.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** Finds a record that the worker has just written. Another cluster can have a topic of that name, but not that record. */
public final class WrittenRecords {
    /** A broker hears of a new topic a moment after its leader has taken the first record. */
    private static final int METADATA_ATTEMPTS = 20;

    private static final Duration METADATA_PAUSE = Duration.ofMillis(250);

    private WrittenRecords() {}

    /** Blocks. */
    public static Optional<ConsumerRecord<byte[], byte[]>> find(TopicClient client, RecordMetadata written) {
        TopicPartition partition = new TopicPartition(written.topic(), written.partition());
        long end = 0;
        for (int attempt = 0; attempt < METADATA_ATTEMPTS && end <= written.offset(); attempt++) {
            LockSupport.parkNanos(attempt == 0 ? 0 : METADATA_PAUSE.toNanos());
            end = client.endOffsets(List.of(written.topic())).getOrDefault(partition, 0L);
        }
        List<ConsumerRecord<byte[], byte[]>> found = new ArrayList<>();
        client.read(partition, written.offset(), Math.min(end, written.offset() + 1), found::add);
        return found.stream()
                .filter(record -> record.timestamp() == written.timestamp()
                        && record.serializedValueSize() == written.serializedValueSize())
                .findFirst();
    }
}
