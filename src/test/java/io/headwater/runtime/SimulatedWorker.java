package io.headwater.runtime;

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
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Plays a worker's threads one step at a time: jobs run, outcomes arrive, records reach Kafka and are acknowledged, and
 * offsets are stored.
 */
final class SimulatedWorker implements BackgroundExecutor {
    /** A record that the task has handed over. */
    private static final class Polled {
        SentRecord sent;
        TopicPartition partition;
        RecordMetadata written;
        boolean acknowledged;
    }

    /** Stands for an at-least-once worker's {@code offset.flush.interval.ms}. */
    int storesOneIn = 1;

    final LocalTask.Offsets offsets = new LocalTask.Offsets();
    private final List<Polled> polled = new ArrayList<>();
    private final List<Runnable> jobs = new ArrayList<>();
    private final List<Runnable> outcomes = new ArrayList<>();
    private final List<Polled> unsent = new ArrayList<>();
    private final List<Polled> unacknowledged = new ArrayList<>();
    private final List<Polled> unstored = new ArrayList<>();
    private final Map<String, Integer> storedInRun = new HashMap<>();
    private final ModelType type;
    private final SimulatedKafka kafka;
    private final Random random;
    private final boolean exactlyOnce;
    private final boolean commitsOnRequest;
    private long now;
    private int run;

    private List<AssignedSplit> roots;
    private SplitReaders readers;
    private TaskActivity activity;

    SimulatedWorker(ModelType type, SimulatedKafka kafka) {
        this.type = type;
        this.kafka = kafka;
        this.random = type.random();
        this.exactlyOnce = type.model().scenario.exactlyOnce();
        this.commitsOnRequest = type.model().transactions == Model.Transactions.WHOLE;
    }

    /** Kills the task, if there is one, and starts another. */
    void start(Map<String, String> config) {
        Stream.of(jobs, outcomes, unsent, unacknowledged, unstored).forEach(Collection::clear);
        run++;
        HeadwaterConfig settings = ConnectorConfigs.parse(type, config);
        Database database = type.connect(settings, Meters.NONE);
        roots = database.splits().stream()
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
                        new StoredOffsets(offsets), this, new WakeupClock(() -> now), activity, () -> kafka));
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
                    outcomes.add(() -> readers.apply(() -> failed.accept(e)));
                }
            }
        });
    }

    /** Throws what the task fails with. */
    void step() {
        now += random.nextInt(random.nextInt(40) == 0 ? 6000 : 40);
        int dice = random.nextInt(11);
        if (dice < 4) {
            runOne(jobs);
        } else if (dice < 8) {
            runOne(outcomes);
            // From no room at all to room for a whole batch.
            List<OutgoingRecord> records = readers.poll(random.nextInt(1 << random.nextInt(18)));
            requireWholeEvents(records);
            records.forEach(this::take);
        } else if (dice < 9) {
            send(commitsOnRequest ? upToACommitPoint() : random.nextInt(unsent.size() + 1) + random.nextInt(3));
        } else if (dice < 10) {
            acknowledge();
        } else if (!unstored.isEmpty() && random.nextInt(storesOneIn) == 0) {
            storeOnePartition();
        }
    }

    /** A real worker commits between polls, so it never parts a delete from its tombstone. Later runs inherit parts. */
    private void requireWholeEvents(List<OutgoingRecord> poll) {
        Map<String, ?> last = poll.isEmpty() ? null : poll.get(poll.size() - 1).sourceOffset();
        if (run == 1 && last != null && last.containsKey("partial.event")) {
            throw new AssertionError("A poll ended inside an event: " + last);
        }
    }

    private void runOne(List<Runnable> steps) {
        if (!steps.isEmpty()) {
            steps.remove(random.nextInt(steps.size())).run();
        }
    }

    private void take(OutgoingRecord record) {
        Polled next = new Polled();
        next.partition = kafka.partitionOf(record);
        next.sent = new SentRecord(
                record,
                next.partition.partition(),
                run,
                polled.size(),
                type.model().log.size());
        polled.add(next);
        unsent.add(next);
        if (!exactlyOnce) {
            unstored.add(next);
        }
    }

    private int upToACommitPoint() {
        int[] points = IntStream.range(0, unsent.size())
                .filter(index -> unsent.get(index).sent.record().isCommitPoint())
                .toArray();
        return points.length == 0 ? 0 : points[random.nextInt(points.length)] + 1;
    }

    /** A transaction can end after any record. Without one, a partition's records can overtake another's. */
    private void send(int records) {
        for (int i = 0; i < records && !unsent.isEmpty(); i++) {
            TopicPartition partition = unsent.get(exactlyOnce ? 0 : random.nextInt(unsent.size())).partition;
            Polled next = unsent.stream()
                    .filter(waiting -> waiting.partition.equals(partition))
                    .findFirst()
                    .orElseThrow();
            unsent.remove(next);
            next.written = kafka.append(partition, next.sent.record(), next.sent.number());
            unacknowledged.add(next);
            if (exactlyOnce) {
                store(next);
            }
        }
    }

    private void acknowledge() {
        for (int left = random.nextInt(2 * unacknowledged.size() + 1); left > 0 && !unacknowledged.isEmpty(); left--) {
            Polled next = unacknowledged.remove(random.nextInt(unacknowledged.size()));
            next.acknowledged = true;
            readers.settled(next.sent.record(), next.written);
        }
    }

    /** On an at-least-once worker each source partition's offsets go their own way, up to its first open record. */
    private void storeOnePartition() {
        int last = random.nextInt(unstored.size());
        Map<String, ?> partition = unstored.get(last).sent.record().sourcePartition();
        List<Polled> stored = unstored.subList(0, last + 1).stream()
                .filter(next -> next.sent.record().sourcePartition().equals(partition))
                .takeWhile(next -> next.acknowledged)
                .toList();
        if (!stored.isEmpty()) {
            store(stored.get(stored.size() - 1));
            unstored.removeAll(new HashSet<>(stored));
        }
    }

    private void store(Polled record) {
        offsets.store(record.sent.record());
        if (record.sent.record().sourcePartition().get(StoredOffsets.SPLIT) instanceof String split) {
            storedInRun.put(split, run);
        }
    }

    /** The rows that have reached Kafka, in the order in which the tasks made them. */
    List<SentRecord> rows() {
        return written().stream()
                .filter(sent -> LocalTask.isRow(sent.record()) && !sent.isBeginOrEnd())
                .toList();
    }

    List<SentRecord> written() {
        return polled.stream()
                .filter(next -> next.written != null)
                .map(next -> next.sent)
                .toList();
    }

    /** Whether every split has stored that it has read the whole log, and has nothing to snapshot or reconcile. */
    boolean isDone() {
        return activity.tablesToSnapshot() == 0
                && activity.tablesToReconcile == 0
                && unsent.stream().noneMatch(next -> LocalTask.isRow(next.sent.record()))
                && roots.stream().allMatch(this::isDone);
    }

    private boolean isDone(AssignedSplit split) {
        Map<String, Object> stored = offsets.offset(Map.of(StoredOffsets.SPLIT, split.id()));
        SplitOffset offset = stored == null ? null : OffsetFormat.read(stored);
        if (offset != null && offset.isDivided()) {
            return split.successors(offset).stream().allMatch(this::isDone);
        }
        return offset != null
                && storedInRun.get(split.id()) == run
                && offset.position()
                        .text()
                        .equals(Integer.toString(type.model().log.size()))
                && offset.transaction() == null
                && offset.snapshots().tableCount() == 0
                && offset.reconciliation().pending().isEmpty()
                && (offset.reconciliation().comparedMillis() > 0
                        || !type.model().scenario.compares());
    }
}
