package io.headwater.replay;

import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads from Kafka in no consumer group, and so needs only READ and DESCRIBE on the topics. Connects at first use. */
public final class KafkaTopicClient implements TopicClient {
    private static final Duration MAX_SILENCE = Duration.ofSeconds(90);

    private final Map<String, Object> connection;
    private final String settingNames;
    private final Map<String, Consumer<byte[], byte[]>> byUse = new HashMap<>();

    /** Records that were fetched and not yet handed over, which are the next ones at {@link #position}. */
    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();

    private @Nullable TopicPartition assigned;
    private long position;

    /** @param settingNames where the user gave the connection, for error messages */
    public KafkaTopicClient(Map<String, ?> connection, String settingNames) {
        this.connection = Map.copyOf(connection);
        this.settingNames = settingNames;
    }

    public static KafkaTopicClient of(ReconcileConfig config) {
        return new KafkaTopicClient(config.kafkaConnection(), "the kafka.* settings");
    }

    @Override
    public synchronized Set<String> topics() {
        return call(() -> uncommitted().listTopics().keySet());
    }

    /** A consumer remembers the partitions of the topics that it has used, so this one uses none. */
    @Override
    public synchronized int partitionCount(String topic) {
        return call(() -> {
            try {
                return consumer("counts", "read_uncommitted")
                        .partitionsFor(topic)
                        .size();
            } catch (TopicAuthorizationException hidden) {
                return 0;
            }
        });
    }

    @Override
    public synchronized Map<TopicPartition, Long> endOffsets(Collection<String> topics) {
        return call(() -> uncommitted()
                .endOffsets(topics.stream()
                        .flatMap(topic -> uncommitted().partitionsFor(topic).stream())
                        .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                        .toList()));
    }

    @Override
    public synchronized long read(
            TopicPartition partition, long from, long to, Predicate<ConsumerRecord<byte[], byte[]>> reader) {
        return from >= to ? from : call(() -> readCommitted(partition, from, to, reader));
    }

    private long readCommitted(
            TopicPartition partition, long from, long to, Predicate<ConsumerRecord<byte[], byte[]>> reader) {
        Consumer<byte[], byte[]> consumer = consumer("records", "read_committed");
        if (!partition.equals(assigned) || position != from) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, from);
            fetched.clear();
            assigned = partition;
            position = from;
        }
        while (position < to) {
            ConsumerRecord<byte[], byte[]> record = fetched.peek();
            if (record == null) {
                fetch(consumer, partition);
            } else if (record.offset() >= to) {
                position = record.offset();
            } else {
                position = fetched.remove().offset() + 1;
                if (!reader.test(record)) {
                    break;
                }
            }
        }
        return position;
    }

    /** Returns with more records, or with the position moved past some that are no data, such as commit markers. */
    private void fetch(Consumer<byte[], byte[]> consumer, TopicPartition partition) {
        long deadline = System.nanoTime() + MAX_SILENCE.toNanos();
        while (fetched.isEmpty() && consumer.position(partition) == position) {
            if (System.nanoTime() > deadline) {
                throw SourceException.outage("Kafka has sent nothing of " + partition + " for "
                        + MAX_SILENCE.toSeconds() + " s. Check its brokers, and look for an open transaction on it.");
            }
            consumer.poll(Duration.ofMillis(50)).forEach(fetched::add);
        }
        if (fetched.isEmpty()) {
            position = consumer.position(partition);
        }
    }

    /** Only a consumer that reads uncommitted records is told the true end of a partition. */
    private Consumer<byte[], byte[]> uncommitted() {
        return consumer("ends", "read_uncommitted");
    }

    private Consumer<byte[], byte[]> consumer(String use, String isolation) {
        return byUse.computeIfAbsent(use, absent -> {
            Map<String, Object> config = new HashMap<>(Map.of(
                    "default.api.timeout.ms", 30_000,
                    "fetch.max.wait.ms", 20,
                    // A fetch is bounded by its compressed size, and its records may be far larger.
                    "max.poll.records", 50,
                    // Each turn to another topic waits this long for its metadata.
                    "retry.backoff.ms", 10,
                    "receive.buffer.bytes", -1,
                    "enable.metrics.push", false));
            config.putAll(connection);
            config.keySet().removeAll(List.of("group.id", "enable.auto.commit"));
            config.putAll(Map.of(
                    "isolation.level", isolation, "auto.offset.reset", "earliest", "allow.auto.create.topics", false));
            return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        });
    }

    private <T> T call(Supplier<T> request) {
        try {
            return request.get();
        } catch (SourceException e) {
            throw e;
        } catch (KafkaException e) {
            close();
            throw classify(e);
        }
    }

    /** The client's own messages can quote a JAAS line, and so a password. */
    private SourceException classify(KafkaException error) {
        if (error instanceof TopicAuthorizationException denied) {
            return SourceException.fatal("Kafka does not let the user of " + settingNames + " read "
                    + denied.unauthorizedTopics() + ". Grant it READ and DESCRIBE on the connector's topics.");
        }
        if (error instanceof AuthenticationException) {
            return SourceException.fatal(
                    "Kafka refused the sign-in (" + error.getClass().getSimpleName()
                            + "). Check the credentials, certificates and security protocol in " + settingNames + ".");
        }
        Throwable cause = error;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        boolean unresolved = String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap urls");
        if (error instanceof RetriableException || error instanceof InterruptException || unresolved) {
            return SourceException.outage("Kafka does not answer. Check the brokers' address, and the security"
                    + " protocol, in " + settingNames + ".");
        }
        return SourceException.fatal("Kafka's client failed with "
                + cause.getClass().getName()
                + ". Check the addresses, the JAAS line, and the key stores and their passwords, in " + settingNames
                + ".");
    }

    /** A later call connects again. */
    @Override
    public synchronized void close() {
        // A consumer that is closed on an interrupted thread throws, and a task's stop interrupts.
        boolean interrupted = Thread.interrupted();
        byUse.values().forEach(Consumer::close);
        byUse.clear();
        fetched.clear();
        assigned = null;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
