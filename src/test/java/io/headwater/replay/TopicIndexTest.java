package io.headwater.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.value.Hash;
import io.headwater.replay.TopicIndex.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class TopicIndexTest {
    private final Random random = new Random(1);

    /** The keys are enough for the map to leave the heap, and to move from one file to the next. */
    @Test
    void aDiskMapKeepsEveryEntryAsItGrows() {
        long[] keys = LongStream.concat(LongStream.of(0, -1, -3, Long.MIN_VALUE), random.longs(120_000))
                .toArray();
        try (DiskMap map = new DiskMap()) {
            for (long key : keys) {
                map.put(map.findOrAdd(key), key, ~key);
            }

            assertThat(LongStream.of(keys)
                            .filter(key -> map.first(map.find(key)) != key || map.second(map.find(key)) != ~key))
                    .isEmpty();
            assertThat(random.longs(1000).map(map::find)).containsOnly(-1L);
        }
    }

    @Test
    void itAgreesWithAReplayIntoAMap() {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        Map<Integer, ConsumerRecord<byte[], byte[]>> replayed = new HashMap<>();
        try (TopicIndex index = new TopicIndex()) {
            for (int offset = 0; offset < 5000; offset++) {
                int id = random.nextInt(1000);
                ConsumerRecord<byte[], byte[]> record = record(id % 3, offset, id);
                records.add(record);
                if (random.nextInt(4) == 0) {
                    index.remove(record);
                    replayed.remove(id);
                } else {
                    index.put(record, row(id), offset);
                    replayed.put(id, record);
                }
            }
            assertThat(index.countRecords()).isEqualTo(replayed.size());

            for (int id = 0; id < 1000; id += 2) {
                ConsumerRecord<byte[], byte[]> latest = replayed.remove(id);
                assertThat(index.compare(row(id), -1)).isEqualTo(latest == null ? Verdict.MISSING : Verdict.DIFFERING);
                assertThat(latest == null || index.compare(row(id), latest.offset()) == Verdict.EQUAL)
                        .isTrue();
            }

            assertThat(index.countStale()).isEqualTo(replayed.size());
            assertThat(records.stream().filter(index::isStale)).containsExactlyInAnyOrderElementsOf(replayed.values());
        }
    }

    @Test
    void aRowIsStaleOnEachPartitionThatHasIt() {
        try (TopicIndex index = new TopicIndex()) {
            index.put(record(0, 0, 7), row(7), 1);
            index.put(record(1, 0, 7), row(7), 2);
            index.remove(record(2, 0, 7));
            assertThat(index.countStale()).isEqualTo(2);

            index.remove(record(1, 1, 7));

            assertThat(index.countStale()).isEqualTo(1);
            assertThat(index.isStale(record(0, 0, 7))).isTrue();
        }
    }

    @Test
    void aRowThatTheStreamHasSentIsRightWhateverIsReadLater() {
        try (TopicIndex index = new TopicIndex()) {
            index.markCurrent(row(7));
            index.put(record(0, 0, 7), row(7), 1);

            assertThat(index.countStale()).isZero();
            assertThat(index.compare(row(7), 2)).isEqualTo(Verdict.EQUAL);
        }
    }

    @Test
    void aClosedIndexAsksForNoRepair() {
        TopicIndex index = new TopicIndex();
        index.put(record(0, 0, 7), row(7), 1);
        index.close();
        index.put(record(0, 1, 8), row(8), 1);

        assertThat(index.countStale()).isZero();
        assertThat(index.isConfirmed(row(7))).isTrue();
        assertThat(index.compare(row(9), 1)).isEqualTo(Verdict.EQUAL);
    }

    private static long row(int id) {
        return Hash.add(0, id);
    }

    private static ConsumerRecord<byte[], byte[]> record(int partition, long offset, int id) {
        return new ConsumerRecord<>("t", partition, offset, Integer.toString(id).getBytes(UTF_8), null);
    }
}
