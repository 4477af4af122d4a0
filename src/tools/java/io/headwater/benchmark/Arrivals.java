package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A {@code read_committed} consumer that keeps nothing but the tally. */
final class Arrivals implements AutoCloseable {
    interface Listener {
        void arrived(int number, long recordTimestamp);
    }

    private final Tally tally = new Tally();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Connector connector;

    /** Reads the connector's topics, whose names begin with its own. */
    Arrivals(Broker broker, Connector connector) {
        this.connector = connector;
        Map<String, Object> config = Map.of(
                "bootstrap.servers", broker.bootstrapServers(),
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest",
                "allow.auto.create.topics", "false");
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    void await(int documents) {
        await(documents, (number, timestamp) -> {});
    }

    /** Reads until this many different documents have come, and tells of each as it does. */
    void await(int documents, Listener listener) {
        Instant lastArrival = Instant.now();
        while (tally.distinct() < documents) {
            int before = tally.distinct();
            if (!consumer.assignment().isEmpty()) {
                consumer.poll(Duration.ofSeconds(1))
                        .forEach(record -> listener.arrived(tally.add(record.value()), record.timestamp()));
            }
            if (tally.distinct() > before) {
                lastArrival = Instant.now();
            } else if (Instant.now().isAfter(lastArrival.plus(Wait.PATIENCE))) {
                throw new IllegalStateException(
                        "%d of %d documents came. %s".formatted(before, documents, connector.status()));
            } else if (consumer.assignment().isEmpty() || Instant.now().isAfter(lastArrival.plusSeconds(1))) {
                findTopics();
            }
        }
        if (tally.events() != tally.distinct()) {
            throw new IllegalStateException(tally.distinct() + " documents came in " + tally.events() + " records");
        }
    }

    /** A group's rebalance would read the earlier topics again. Each topic has one partition. */
    private void findTopics() {
        consumer.assign(consumer.listTopics().keySet().stream()
                .filter(topic -> topic.startsWith(connector.name() + "." + Contender.DATABASE + "."))
                .map(topic -> new TopicPartition(topic, 0))
                .toList());
        Wait.sleep(Duration.ofMillis(100));
    }

    @Override
    public void close() {
        consumer.close();
    }
}
