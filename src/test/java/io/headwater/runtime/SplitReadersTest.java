package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.Generated;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.SourceException;
import io.headwater.offset.StoredOffsets;
import io.headwater.replay.KafkaTopicClient;
import io.headwater.rig.LocalTask;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.split.AssignedSplit;
import io.headwater.runtime.split.SplitReaders;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** Large jobs on a clock of the test's own, with a worker that stores offsets once a minute. */
class SplitReadersTest {
    private static final long FLUSH_MILLIS = 60_000;

    private final Generated database = new Generated();
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();
    private final TaskActivity activity = new TaskActivity();
    private final Deque<Runnable> jobs = new ArrayDeque<>();
    private final List<SourceRecord> unstored = new ArrayList<>();
    private long now;
    private long clockReads;
    private long results;
    private long mostBytesHeld;
    private int flushes;
    private int rows;

    @Test
    void aSparseSnapshotWaitsAFewTimes() {
        database.rowsInSnapshot = 20_000;
        database.row = number -> Map.of("field" + number / 200, "x");
        run(20_000, "snapshot.chunk.rows=100");
        assertThat(flushes).as("one for the start, and one for 99 new fields").isEqualTo(2);
    }

    @Test
    void aSparseBacklogWaitsAFewTimes() {
        database.rowsInFeed = 20_000;
        database.row = number -> Map.of("field" + number / 200, "x");
        run(20_000, "queue.max.bytes=65536");
        assertThat(flushes).isEqualTo(2);
    }

    @Test
    void aSnapshotOfManyTablesWaitsAFewTimes() {
        database.oneSplit = true;
        database.tables = 300;
        database.rowsInSnapshot = 2;
        database.row = number -> Map.of("field" + number, "x");
        run(600);
        assertThat(flushes).isLessThanOrEqualTo(3);
    }

    @Test
    void aResultCostsTheSameAmongManySplits() {
        database.tables = 1000;
        database.rowsInSnapshot = 1;
        database.rowsInFeed = 1;
        run(2000);
        assertThat(clockReads / results)
                .as("looks at the clock for each result")
                .isLessThan(100);
    }

    @Test
    void manyFeedsOfLargeRowsKeepToTheQueuesSize() {
        database.tables = 200;
        database.rowsInFeed = 3;
        database.rowBytes = 1 << 20;
        run(600);
        assertThat(mostBytesHeld).isBetween(1L << 20, 17L << 20);
    }

    private void run(int expectedRows, String... config) {
        HeadwaterConfig settings = ConnectorConfigs.parse(database, Generated.config(config));
        Database connected = database.connect(settings, Meters.NONE);
        List<Runnable> outcomes = new ArrayList<>();
        BackgroundExecutor background = new BackgroundExecutor() {
            @Override
            public <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
                jobs.add(() -> {
                    T result = work.get();
                    outcomes.add(() -> then.accept(result));
                });
            }
        };
        WakeupClock clock = new WakeupClock(() -> {
            clockReads++;
            return now;
        });
        List<AssignedSplit> splits = connected.splits().stream()
                .map(split -> new AssignedSplit(split.id(), split.table(), null))
                .toList();
        SplitReaders readers = new SplitReaders(
                settings,
                connected,
                splits,
                null,
                0,
                new SplitReaders.Host(
                        new StoredOffsets(offsets),
                        background,
                        clock,
                        activity,
                        () -> new KafkaTopicClient(Map.of(), "none")));
        while (rows < expectedRows) {
            assertThat(flushes).as("minutes").isLessThan(10);
            while (!jobs.isEmpty()) {
                jobs.remove().run();
            }
            mostBytesHeld = Math.max(mostBytesHeld, activity.heldBytes());
            for (Runnable outcome : outcomes) {
                readers.apply(outcome);
                results++;
                send(readers.poll(1 << 20));
            }
            outcomes.clear();
            send(readers.poll(1 << 20));
            passTime(jobs.isEmpty() && !readers.isReady() ? Math.max(1, clock.millisToNext(500)) : 1);
        }
        assertThat(rows).isEqualTo(expectedRows);
    }

    private void send(List<OutgoingRecord> records) {
        unstored.addAll(records);
        rows += (int) records.stream().filter(LocalTask::isRow).count();
    }

    private void passTime(long millis) {
        now += millis;
        if (now >= (flushes + 1) * FLUSH_MILLIS) {
            flushes++;
            unstored.forEach(offsets::store);
            unstored.clear();
        }
    }
}
