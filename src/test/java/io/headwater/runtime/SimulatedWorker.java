package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.ConnectorConfigs;
import io.headwater.model.SourceException;
import io.headwater.offset.StoredOffsets;
import io.headwater.rig.LocalTask;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.runtime.split.AssignedSplit;
import io.headwater.runtime.split.SplitReaders;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import io.headwater.topic.KafkaTopicClient;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;

/** Plays a worker's threads one step at a time: jobs run, outcomes arrive, records reach Kafka and offsets are stored. */
final class SimulatedWorker implements BackgroundExecutor {
    /** A record in Kafka, and the run of the task that sent it. */
    record Sent(SourceRecord record, int run) {}

    final List<Sent> kafka = new ArrayList<>();
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();
    private final List<Runnable> jobs = new ArrayList<>();
    private final List<Runnable> outcomes = new ArrayList<>();
    private final Deque<SourceRecord> unsent = new ArrayDeque<>();
    private final List<SourceRecord> unstored = new ArrayList<>();
    private final Random random;
    private final boolean exactlyOnce;
    private long now;
    private int run;
    private SplitReaders readers;
    private TaskActivity activity;

    SimulatedWorker(Random random, boolean exactlyOnce) {
        this.random = random;
        this.exactlyOnce = exactlyOnce;
    }

    /** Kills the task, if there is one, and starts another. */
    void start(ModelType type, Map<String, String> config) {
        Stream.of(jobs, outcomes, unsent, unstored).forEach(Collection::clear);
        run++;
        HeadwaterConfig settings = ConnectorConfigs.parse(type, config);
        Database database = type.connect(settings, Meters.NONE);
        List<AssignedSplit> roots = database.splits().stream()
                .map(split -> new AssignedSplit(split.id(), split.table(), null))
                .toList();
        activity = new TaskActivity();
        readers = new SplitReaders(
                settings,
                database,
                roots,
                null,
                0,
                new SplitReaders.Host(
                        new StoredOffsets(offsets),
                        this,
                        new WakeupClock(() -> now),
                        activity,
                        () -> new KafkaTopicClient(Map.of(), "none")));
    }

    @Override
    public <T> void run(Supplier<T> work, Consumer<T> then, Consumer<SourceException> failed) {
        jobs.add(() -> {
            try {
                T result = work.get();
                outcomes.add(() -> readers.apply(() -> then.accept(result)));
            } catch (SourceException e) {
                if (e.kind() == SourceException.Kind.OUTAGE) {
                    run(work, then, failed);
                } else {
                    assertThat(e.kind()).as(e.getMessage()).isEqualTo(SourceException.Kind.POSITION_LOST);
                    outcomes.add(() -> readers.apply(() -> failed.accept(e)));
                }
            }
        });
    }

    void step() {
        now += random.nextInt(random.nextInt(40) == 0 ? 6000 : 40);
        int dice = random.nextInt(10);
        if (dice < 4) {
            runOne(jobs);
        } else if (dice < 8) {
            runOne(outcomes);
            // From no room at all to room for a whole batch.
            unsent.addAll(readers.poll(random.nextInt(1 << random.nextInt(16))));
        } else if (dice < 9) {
            send(random.nextInt(unsent.size() + 1));
        } else if (!unstored.isEmpty()) {
            storeOnePartition();
        }
    }

    private void runOne(List<Runnable> steps) {
        if (!steps.isEmpty()) {
            steps.remove(random.nextInt(steps.size())).run();
        }
    }

    /** A transaction can end after any record. */
    private void send(int records) {
        for (int i = 0; i < records; i++) {
            SourceRecord record = unsent.remove();
            kafka.add(new Sent(record, run));
            if (exactlyOnce) {
                offsets.store(record);
            } else {
                unstored.add(record);
            }
        }
    }

    /** On an at-least-once worker each partition's offsets go their own way. */
    private void storeOnePartition() {
        List<SourceRecord> acknowledged = unstored.subList(0, 1 + random.nextInt(unstored.size()));
        SourceRecord last = acknowledged.get(acknowledged.size() - 1);
        offsets.store(last);
        acknowledged.removeIf(record -> record.sourcePartition().equals(last.sourcePartition()));
    }

    /** Whether every split has stored that it has read the whole log and has nothing to snapshot. */
    boolean isDone(int lsn, int keys) {
        int covered = 0;
        for (Map.Entry<Map<String, ?>, Map<String, ?>> stored : offsets.all().entrySet()) {
            Map<String, ?> offset = stored.getValue();
            if (stored.getKey().get(StoredOffsets.SPLIT) instanceof String split && !offset.containsKey("successors")) {
                if (!offset.get("position").equals(Integer.toString(lsn))
                        || offset.containsKey("waiting")
                        || offset.containsKey("copying")) {
                    return false;
                }
                String[] parts = split.split(":", 3);
                covered += Integer.parseInt(parts[2]) - Integer.parseInt(parts[1]);
            }
        }
        return covered == keys
                && unsent.isEmpty()
                && activity.tablesToSnapshot() == 0
                && kafka.get(kafka.size() - 1).run() == run;
    }
}
