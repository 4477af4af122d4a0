package io.headwater.metrics;

import io.headwater.model.SourceException;
import io.headwater.runtime.emit.OutgoingRecord;
import io.headwater.runtime.schedule.TaskThreads;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches what the worker does with records: how much heap they hold there, and which are dropped or stuck. An
 * at-least-once worker keeps a record until Kafka acknowledges it, and an exactly-once worker until it commits.
 */
public final class DeliveryTracker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryTracker.class);
    private static final long STUCK_SECONDS = 30;

    /** How long a worker gets to report a record that it has not sent, before it is taken as dropped. */
    private static final long UNSENT_SECONDS = 5;

    /**
     * A multiple of {@code queue.max.bytes}: the worker sends one poll's records while those of the last are
     * acknowledged.
     */
    private static final int POLLS_IN_WORKER = 2;

    private static final long NEVER = Long.MAX_VALUE;

    private static final String EXEMPTION = " Exempt that topic from each transform: predicates=status,"
            + " predicates.status.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches,"
            + " predicates.status.pattern=%s, transforms.<name>.predicate=status, transforms.<name>.negate=true.";

    private record Awaited(OutgoingRecord record, long sinceNanos) {}

    private final String connector;
    private final long pollBytes;
    private final LongSupplier nanos;
    private final ScheduledExecutorService timer;

    /** By topic, one unacknowledged record, which stands for the rest. */
    private final Map<String, Awaited> awaited = new ConcurrentHashMap<>();

    /** The status records that are neither settled nor known to be sent, each with the time of its poll. */
    private final Map<OutgoingRecord, Long> unconfirmed = new ConcurrentHashMap<>();

    /** Status records that were counted as dropped before the worker said so. */
    private final Set<OutgoingRecord> presumedDropped = ConcurrentHashMap.newKeySet();

    private final AtomicLong bytesInWorker = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private volatile @Nullable String stateDroppedOn;
    private List<OutgoingRecord> lastPolled = List.of();

    /** The heap of the records that were polled after the last one that the worker has sent. */
    private long unsentBytes;

    /** When the worker last had room, or {@link #NEVER} after {@link #needsTransaction} has returned true. */
    private long roomAtNanos = NEVER;

    public DeliveryTracker(String connector, long pollBytes, LongSupplier nanos) {
        this.pollBytes = pollBytes;
        this.nanos = nanos;
        this.connector = connector;
        // A thread of its own, since a stuck producer blocks the poll thread.
        timer = Executors.newSingleThreadScheduledExecutor(TaskThreads.daemons(connector + "-deliveries"));
        var unused =
                timer.scheduleWithFixedDelay(this::reportStuck, STUCK_SECONDS, STUCK_SECONDS / 2, TimeUnit.SECONDS);
    }

    /** How much heap the records of the next poll may take. */
    public long room() {
        return Math.min(pollBytes, POLLS_IN_WORKER * pollBytes - bytesInWorker.get());
    }

    public void expect(List<OutgoingRecord> records) {
        long now = nanos.getAsLong();
        long bytes = 0;
        String previous = null;
        for (OutgoingRecord record : records) {
            bytes += record.heapBytes();
            if (record.role() != OutgoingRecord.Role.ROW) {
                unconfirmed.put(record, now);
            }
            if (!record.topic().equals(previous)) {
                previous = record.topic();
                awaited.computeIfAbsent(previous, topic -> new Awaited(record, now));
            }
        }
        bytesInWorker.addAndGet(bytes);
        lastPolled = records;
    }

    /**
     * Whether a record must get past the transforms now. An exactly-once worker keeps the records that they drop until
     * it commits, and it commits only a transaction that has a record in it.
     */
    public boolean needsTransaction() {
        long unsent = 0;
        int last = lastPolled.size() - 1;
        for (; last >= 0 && !lastPolled.get(last).offsetWasRead(); last--) {
            unsent += lastPolled.get(last).heapBytes();
        }
        unsentBytes = last < 0 ? unsentBytes + unsent : unsent;
        lastPolled = List.of();
        long now = nanos.getAsLong();
        // A transform that reads offsets hides its drops, which then show only as a worker that stays full.
        boolean staysFull = roomAtNanos < now - TimeUnit.SECONDS.toNanos(UNSENT_SECONDS) && room() <= 0;
        boolean needs = staysFull || Math.min(unsentBytes, bytesInWorker.get()) >= pollBytes;
        if (room() > 0 || needs) {
            roomAtNanos = needs ? NEVER : now;
        }
        unsentBytes = needs ? 0 : unsentBytes;
        return needs;
    }

    /** Called from the worker's threads. */
    public void settled(OutgoingRecord record, boolean written) {
        bytesInWorker.addAndGet(-record.heapBytes());
        stopAwaiting(record);
        if (record.role() != OutgoingRecord.Role.ROW) {
            unconfirmed.remove(record);
            if (!presumedDropped.remove(record) && !written) {
                noteDropped(record);
            }
        }
    }

    private void stopAwaiting(OutgoingRecord record) {
        Awaited first = awaited.get(record.topic());
        if (first != null && record.equals(first.record())) {
            awaited.remove(record.topic());
        }
    }

    /** With no transaction open, an exactly-once worker never reports a drop. But it has not read the offset either. */
    private void findUnreportedDrops() {
        long now = nanos.getAsLong();
        unconfirmed.forEach((record, since) -> {
            if (record.offsetWasRead()) {
                unconfirmed.remove(record);
            } else if (now - since > TimeUnit.SECONDS.toNanos(UNSENT_SECONDS) && unconfirmed.remove(record) != null) {
                presumedDropped.add(record);
                stopAwaiting(record);
                noteDropped(record);
            }
        });
    }

    private void noteDropped(OutgoingRecord record) {
        if (record.role() == OutgoingRecord.Role.STATE) {
            stateDroppedOn = record.topic();
        }
        if (dropped.getAndIncrement() % 20 == 0) {
            LOG.warn(
                    "{}: {} Heartbeats that are dropped store nothing, so an idle position will expire.{}",
                    connector,
                    dropOn(record.topic()),
                    exemption(record.topic()));
        }
    }

    public void failIfStateWasDropped() {
        findUnreportedDrops();
        String topic = stateDroppedOn;
        if (topic != null) {
            throw SourceException.fatal(
                    dropOn(topic) + " The task cannot go on without it: its offset, such as a start position or"
                            + " an inferred schema, is not stored." + exemption(topic));
        }
    }

    long dropped() {
        return dropped.get();
    }

    double longestWaitSeconds() {
        return awaited.values().stream().mapToDouble(this::seconds).max().orElse(0);
    }

    /** The worker sends in order, so the record that has waited longest is the likeliest cause. */
    private void reportStuck() {
        List<Awaited> stuck = awaited.values().stream()
                .filter(record -> seconds(record) >= STUCK_SECONDS)
                .sorted(Comparator.comparingLong(Awaited::sinceNanos))
                .limit(10)
                .toList();
        if (!stuck.isEmpty()) {
            LOG.warn(
                    "{}: Kafka has not acknowledged a record for {} s, on {}. Check that the topics exist or that"
                            + " topic.creation.* is set, that no other topic differs from one only in '.' and '_', and"
                            + " that the worker may write to them. On an exactly-once worker, check also that no transform"
                            + " drops the status topic's records.",
                    connector,
                    (long) seconds(stuck.get(0)),
                    stuck.stream().map(record -> record.record().topic()).toList());
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private double seconds(Awaited record) {
        return (nanos.getAsLong() - record.sinceNanos()) / 1e9;
    }

    private static String dropOn(String topic) {
        return "A transform or a tolerated error dropped a record for " + topic + ".";
    }

    private static String exemption(String topic) {
        return EXEMPTION.formatted(topic.replace(".", "[.]"));
    }
}
