package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.SourceException;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.rig.LocalTask;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.split.AssignedSplit;
import io.headwater.runtime.split.SplitReaders;
import io.headwater.spi.Meters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Runs one task on a {@link Shop}, on the test's thread. Each run ends as a crash does. */
final class ShopWorker implements BackgroundExecutor {
    static final String BROKERS = "kafka.bootstrap.servers";

    private static final Map<String, String> SPLIT = Map.of(StoredOffsets.SPLIT, "all");

    final Shop shop = new Shop();
    final LocalTask.Offsets offsets = new LocalTask.Offsets();
    final SimulatedKafka kafka;
    final Map<String, String> config = new HashMap<>(Map.of(
            "name",
            "shop",
            "topic.prefix",
            "t",
            "heartbeat.interval",
            "300ms",
            "poll.interval",
            "50ms",
            "snapshot.chunk.rows",
            "3",
            "on.position.lost",
            "snapshot",
            BROKERS,
            SimulatedKafka.ADDRESS));

    /** What the latest run has sent. */
    final List<SourceRecord> sent = new ArrayList<>();

    /** One stands for an exactly-once worker. */
    int stepsPerCommit = 1;

    private final List<SourceRecord> all = new ArrayList<>();
    private final Deque<Runnable> jobs = new ArrayDeque<>();
    private SplitReaders readers;
    private long now;

    ShopWorker(Random random) {
        kafka = new SimulatedKafka(random, 2);
    }

    /** Changes settings, given as {@code name=value}, and runs until there is nothing left to do. */
    void run(String... settings) {
        runUntil(record -> false, settings);
    }

    /** The same, but no further than the first record that passes a test. Throws what the task fails with. */
    void runUntil(Predicate<SourceRecord> last, String... settings) {
        for (String setting : settings) {
            config.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        sent.clear();
        jobs.clear();
        HeadwaterConfig parsed = ConnectorConfigs.parse(shop, config);
        try (SplitReaders started = new SplitReaders(
                parsed,
                shop.connect(parsed, Meters.NONE),
                List.of(new AssignedSplit("all", null, null)),
                null,
                0,
                new SplitReaders.Host(
                        new StoredOffsets(offsets),
                        this,
                        new WakeupClock(() -> now),
                        new TaskActivity(),
                        () -> kafka))) {
            readers = started;
            steps(last);
        }
    }

    private void steps(Predicate<SourceRecord> last) {
        int stored = 0;
        for (int step = 1; stored == 0 || stored < sent.size() || !isDone(); step++) {
            assertThat(step).as("steps").isLessThan(20_000);
            now += 10;
            for (int left = jobs.size(); left > 0; left--) {
                jobs.remove().run();
            }
            for (OutgoingRecord record : readers.poll(1 << 20)) {
                sent.add(record);
                all.add(record);
                readers.settled(record, kafka.append(kafka.partitionOf(record), record, System.currentTimeMillis()));
                if (stepsPerCommit == 1) {
                    offsets.store(sent.get(stored++));
                }
                if (last.test(record)) {
                    return;
                }
            }
            while (step % stepsPerCommit == 0 && stored < sent.size()) {
                offsets.store(sent.get(stored++));
            }
        }
    }

    private boolean isDone() {
        SplitOffset offset = offsets.offset(SPLIT) == null ? null : OffsetFormat.read(offset());
        return offset != null
                && sent.stream().anyMatch(record -> SPLIT.equals(record.sourcePartition()))
                && offset.position().text().equals(Integer.toString(shop.position()))
                && offset.partial() == null
                && offset.metadata().unseenDrops().isEmpty()
                && offset.snapshots().tableCount() == 0
                && offset.reconciliation().pending().isEmpty()
                && (offset.reconciliation().comparedMillis() > 0
                        || !(config.containsKey("reconcile.interval") || shop.defaultReconcileInterval.isPresent()));
    }

    @Override
    public <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
        jobs.add(() -> {
            try {
                T result = work.get();
                readers.apply(() -> then.accept(result));
            } catch (SourceException e) {
                if (e.kind() == SourceException.Kind.OUTAGE) {
                    run(work, then, failed);
                } else {
                    readers.apply(() -> failed.accept(e));
                }
            }
        });
    }

    Map<String, Object> offset() {
        return offsets.offset(SPLIT);
    }

    void forgetInOffset(String field) {
        Map<String, Object> offset = offset();
        offset.remove(field);
        offsets.all().put(SPLIT, offset);
    }

    /** Of the latest run, each as its topic and its operation. */
    List<String> operations() {
        return sent.stream()
                .filter(LocalTask::isRow)
                .map(record -> record.topic() + " " + operation(record))
                .toList();
    }

    static String operation(SourceRecord record) {
        if (record.value() == null) {
            return "tombstone";
        }
        return record.value() instanceof Struct value && value.schema().field("op") != null
                ? value.getString("op")
                : "row";
    }

    /** The latest run's status messages of one kind. */
    List<String> notices(String kind) {
        return sent.stream()
                .filter(record -> !LocalTask.isRow(record))
                .map(record -> (Struct) record.value())
                .filter(status -> status.get("kind").equals(kind))
                .map(status -> status.getString("message"))
                .toList();
    }

    /** What compaction would leave of a topic of envelopes, by key. */
    Map<Map<String, Object>, Struct> latest(String topic) {
        Map<Map<String, Object>, Struct> latest = new LinkedHashMap<>();
        all.stream()
                .filter(record -> record.topic().equals(topic))
                .forEach(
                        record -> latest.compute(fields((Struct) record.key()), (key, old) -> (Struct) record.value()));
        return latest;
    }

    List<Map<String, Object>> replay(String topic) {
        return latest(topic).values().stream()
                .filter(value -> value.get("after") != null)
                .map(value -> fields(value.getStruct("after")))
                .toList();
    }

    /** Those that are not null. */
    static Map<String, Object> fields(Struct struct) {
        Map<String, Object> fields = new HashMap<>();
        struct.schema().fields().forEach(field -> fields.compute(field.name(), (name, none) -> struct.get(field)));
        return fields;
    }
}
