package io.headwater.replay;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads topics. Every call blocks and may throw a {@code SourceException}. Threads take turns. */
public interface TopicClient extends AutoCloseable {
    /** The topics that the user may see. */
    Set<String> topics();

    /** How many partitions a topic has now: none if it does not exist, or the user may not see it. */
    int partitionCount(String topic);

    /**
     * The partitions of those topics that exist, each with the offset after its last record. That may lie within an open
     * transaction, so a read up to it waits for the outcome.
     */
    Map<TopicPartition, Long> endOffsets(Collection<String> topics);

    /** Those of the topics that have ever had a record. */
    default Set<String> writtenTopics(Collection<String> topics) {
        return endOffsets(topics).entrySet().stream()
                .filter(end -> end.getValue() > 0)
                .map(end -> end.getKey().topic())
                .collect(Collectors.toSet());
    }

    /**
     * Hands over a partition's committed records from {@code from}, or the earliest that is kept, to just before
     * {@code to}.
     *
     * @param reader returns false to end the read after that record
     * @return the offset to go on from, which is at least {@code to} once there is no more
     */
    long read(TopicPartition partition, long from, long to, Predicate<ConsumerRecord<byte[], byte[]>> reader);

    @Override
    void close();

    /** Reads some topics up to their present ends, or until the reader returns false. */
    default void readAll(Collection<String> topics, Predicate<ConsumerRecord<byte[], byte[]>> reader) {
        TopicCursor cursor = new TopicCursor(this);
        cursor.extend(topics);
        cursor.read(reader);
    }
}
