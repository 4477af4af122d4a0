package io.headwater.audit;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads committed records, in no consumer group. */
final class TopicScanner implements AutoCloseable {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Progress progress;
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    TopicScanner(Options options, Progress progress) throws IOException {
        this.progress = progress;
        Map<String, Object> config = new HashMap<>(
                Map.of("fetch.max.bytes", 8 << 20, "fetch.max.wait.ms", 100, "default.api.timeout.ms", 30_000));
        if (options.client() != null) {
            config.putAll(ConfigFiles.properties(options.client()));
        }
        config.keySet().removeAll(List.of("group.id", "enable.auto.commit"));
        config.putAll(Map.of(
                "bootstrap.servers",
                options.brokers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false));
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** The partitions of these topics that have ever had a record, each with its end. */
    Map<TopicPartition, Long> ends(Predicate<String> topics) {
        try {
            Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(consumer.listTopics().values().stream()
                    .flatMap(List::stream)
                    .filter(partition -> topics.test(partition.topic()))
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList()));
            ends.values().removeIf(end -> end == 0);
            return ends;
        } catch (TimeoutException e) {
            throw silence();
        }
    }

    /** Reads topics to their present end, from where the last call left them. */
    void read(Predicate<String> topics, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        Map<TopicPartition, Long> ends = ends(topics);
        consumer.assign(ends.keySet());
        ends.keySet().forEach(partition -> consumer.seek(partition, positions.getOrDefault(partition, 0L)));
        long movedAt = System.nanoTime();
        for (long left = left(ends); left > 0; ) {
            consumer.poll(Duration.ofMillis(200)).forEach(reader);
            long before = left;
            left = left(ends);
            movedAt = left < before ? System.nanoTime() : movedAt;
            if (System.nanoTime() - movedAt > LONGEST_SILENCE.toNanos()) {
                throw silence();
            }
            progress.still("Reading topics: about " + left + " records to go.");
        }
        ends.keySet().forEach(partition -> positions.put(partition, consumer.position(partition)));
    }

    private long left(Map<TopicPartition, Long> ends) {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - consumer.position(end.getKey())))
                .sum();
    }

    private static AuditException silence() {
        return new AuditException(
                "Kafka does not answer. Check --bootstrap-server, and give TLS and SASL settings with --command-config.");
    }

    @Override
    public void close() {
        consumer.close();
    }
}
