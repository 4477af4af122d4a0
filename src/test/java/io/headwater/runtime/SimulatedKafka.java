package io.headwater.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.SourceException;
import io.headwater.replay.TopicClient;
import io.headwater.rig.LocalTask;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;

/** Topics in memory, as a worker with JsonConverter writes them. Reads fail at times, also halfway. */
public final class SimulatedKafka implements TopicClient {
    /** Nothing connects to it. */
    static final String ADDRESS = "localhost:9092";

    private static final JsonConverter JSON = new JsonConverter();

    static {
        JSON.configure(Map.of("schemas.enable", false), false);
    }

    /** Of every topic. */
    int partitions;

    boolean dropsHeaders;
    private final Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> logs = new LinkedHashMap<>();
    private final Random random;

    /** @param random null if reads never fail */
    public SimulatedKafka(Random random, int partitions) {
        this.random = random;
        this.partitions = partitions;
    }

    TopicPartition partitionOf(SourceRecord record) {
        return record.kafkaPartition() == null
                ? partitionOf(record.topic(), keyOf(record))
                : new TopicPartition(record.topic(), record.kafkaPartition());
    }

    TopicPartition partitionOf(String topic, byte[] key) {
        return new TopicPartition(topic, Utils.toPositive(Utils.murmur2(key)) % partitions);
    }

    RecordMetadata append(TopicPartition partition, SourceRecord record, long timestamp) {
        Headers headers = new RecordHeaders();
        if (!dropsHeaders) {
            record.headers()
                    .forEach(header ->
                            headers.add(header.key(), header.value().toString().getBytes(UTF_8)));
        }
        // A value is read only for want of a header, so the others need not be converted.
        byte[] value = record.value() == null
                ? null
                : LocalTask.isRow(record) && dropsHeaders
                        ? JSON.fromConnectData(record.topic(), record.valueSchema(), record.value())
                        : new byte[1];
        return append(partition, keyOf(record), value, headers, timestamp);
    }

    public RecordMetadata append(TopicPartition partition, byte[] key, byte[] value, Headers headers, long timestamp) {
        List<ConsumerRecord<byte[], byte[]>> log = logs.computeIfAbsent(partition, absent -> new ArrayList<>());
        int valueSize = value == null ? -1 : value.length;
        log.add(new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                log.size(),
                timestamp,
                TimestampType.CREATE_TIME,
                key.length,
                valueSize,
                key,
                value,
                headers,
                Optional.empty()));
        return new RecordMetadata(partition, log.size() - 1, 0, timestamp, key.length, valueSize);
    }

    /** Leaves a gap for each row that a later record replaces. */
    void compact() {
        logs.forEach((partition, log) -> {
            Set<ByteBuffer> later = new HashSet<>();
            for (int i = log.size() - 1; i >= 0 && !partition.topic().endsWith(".status"); i--) {
                if (log.get(i) != null && !later.add(ByteBuffer.wrap(log.get(i).key()))) {
                    log.set(i, null);
                }
            }
        });
    }

    private static byte[] keyOf(SourceRecord record) {
        return LocalTask.isRow(record)
                ? JSON.fromConnectData(record.topic(), record.keySchema(), record.key())
                : record.sourcePartition().toString().getBytes(UTF_8);
    }

    @Override
    public Set<String> topics() {
        return logs.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
    }

    @Override
    public int partitionCount(String topic) {
        return topics().contains(topic) ? partitions : 0;
    }

    @Override
    public Map<TopicPartition, Long> endOffsets(Collection<String> topics) {
        failSometimes(20);
        Map<TopicPartition, Long> ends = new HashMap<>();
        logs.forEach((partition, log) -> ends.put(partition, (long) log.size()));
        ends.keySet().removeIf(partition -> !topics.contains(partition.topic()));
        return ends;
    }

    @Override
    public long read(TopicPartition partition, long from, long to, Predicate<ConsumerRecord<byte[], byte[]>> reader) {
        long next = from;
        while (next < to) {
            failSometimes(20 + 4 * (int) (to - from));
            ConsumerRecord<byte[], byte[]> record = logs.get(partition).get((int) next++);
            if (record != null && !reader.test(record)) {
                break;
            }
        }
        return next;
    }

    private void failSometimes(int oneIn) {
        if (random != null && random.nextInt(oneIn) == 0) {
            throw SourceException.outage("Kafka is down.");
        }
    }

    @Override
    public void close() {}
}
