package io.headwater.replay;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** One pass over some topics, in steps. A step that failed can be repeated, and may then hand records over again. */
public final class TopicCursor {
    private final TopicClient client;
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final Map<TopicPartition, Long> ends = new HashMap<>();

    public TopicCursor(TopicClient client) {
        this.client = client;
    }

    /** Extends the pass to these topics' present ends. */
    public void extend(Collection<String> topics) {
        ends.putAll(client.endOffsets(topics));
    }

    /** A pass from the beginning to the same ends. */
    public TopicCursor rewound() {
        TopicCursor again = new TopicCursor(client);
        again.ends.putAll(ends);
        return again;
    }

    /** Whether the earliest record of each partition that has any passes a test. */
    public boolean allBeginWith(Predicate<ConsumerRecord<byte[], byte[]>> test) {
        List<ConsumerRecord<byte[], byte[]>> first = new ArrayList<>();
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            client.read(end.getKey(), 0, end.getValue(), record -> !first.add(record));
            if (!first.stream().allMatch(test)) {
                return false;
            }
            first.clear();
        }
        return true;
    }

    /** Reads until the reader returns false or the pass has ended. */
    public void read(Predicate<ConsumerRecord<byte[], byte[]>> reader) {
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            TopicPartition partition = end.getKey();
            positions.put(partition, client.read(partition, position(partition), end.getValue(), reader));
            if (position(partition) < end.getValue()) {
                return;
            }
        }
    }

    /** At most this many records are still to come. */
    public long remaining() {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - position(end.getKey())))
                .sum();
    }

    private long position(TopicPartition partition) {
        return positions.getOrDefault(partition, 0L);
    }
}
