package io.headwater.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads topics from their beginning. For one thread at a time. */
public final class TopicReader implements AutoCloseable {
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Pattern topics;
    private final List<Message> messages = new ArrayList<>();

    TopicReader(String bootstrapServers, Pattern topics, String isolation) {
        this.topics = topics;
        Map<String, Object> config = new HashMap<>();
        config.put("bootstrap.servers", bootstrapServers);
        config.put("isolation.level", isolation);
        config.put("auto.offset.reset", "earliest");
        config.put("allow.auto.create.topics", "false");
        config.put("enable.metrics.push", "false");
        // A request for the end offsets waits behind a fetch.
        config.put("fetch.max.wait.ms", "50");
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** All that has been committed by now, in the order of each partition. */
    public List<Message> messages() {
        drain(messages::add);
        return List.copyOf(messages);
    }

    /** What a reader ends with that applies the envelopes by key: each key's last {@code after}. */
    public Map<String, JsonNode> replay() {
        Map<String, Message> last = new LinkedHashMap<>();
        messages().forEach(message -> last.put(message.key(), message));
        Map<String, JsonNode> rows = new LinkedHashMap<>();
        last.forEach((key, message) -> {
            JsonNode after = message.after();
            if (after.isObject()) {
                rows.put(key, after);
            }
        });
        return rows;
    }

    /** Hands over what has been committed since the last read, and keeps none of it: for long runs. */
    public void drain(Consumer<Message> reader) {
        Set<TopicPartition> partitions = consumer.listTopics().entrySet().stream()
                .filter(topic -> topics.matcher(topic.getKey()).matches())
                .flatMap(topic -> topic.getValue().stream())
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .collect(Collectors.toSet());
        if (partitions.isEmpty()) {
            return;
        }
        consumer.assign(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("Could not read to " + ends);
            }
            consumer.poll(Duration.ofMillis(50)).forEach(record -> reader.accept(Message.of(record)));
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
