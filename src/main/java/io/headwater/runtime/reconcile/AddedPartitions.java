package io.headwater.runtime.reconcile;

import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.replay.TopicClient;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.optional.IncompleteFeed;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks for a comparison after a table has changed, if partitions were added to its topic. The change has then gone to
 * its key's new partition, and only a comparison brings it to the old one. The topic itself shows that it has more
 * partitions than it had, so nothing is stored.
 */
final class AddedPartitions {
    private static final Logger LOG = LoggerFactory.getLogger(AddedPartitions.class);

    /** Added partitions move at least half of the keys, so a few of the earliest records tell. */
    private static final int SAMPLED_RECORDS = 1000;

    /** A table's next comparison waits this many times as long as its last one took. */
    private static final int PAUSE_FACTOR = 20;

    private record Seen(int partitions, boolean grown) {}

    private final TopicScanFactory scans;
    private final TopicClient client;
    private final ComparisonSchedule schedule;
    private final StaleRowPolicy policy;
    private final WakeupClock.Wakeup wakeup;
    private final BackgroundExecutor background;
    private final boolean enabled;
    private final long everyMillis;
    private final Set<Table> changed = new HashSet<>();
    private final Map<Table, Long> pausedUntil = new HashMap<>();

    /** Only the one job that runs at a time uses these. */
    private final Map<String, Seen> topics = new HashMap<>();

    private boolean hasWarned;

    private @Nullable Table lastChanged;
    private boolean checksAll;
    private boolean checking;
    private long checkAt;

    /** @param client the one that comparisons use */
    AddedPartitions(
            TopicScanFactory scans,
            TopicClient client,
            ComparisonSchedule schedule,
            BackgroundExecutor background,
            WakeupClock clock) {
        this.scans = scans;
        this.client = client;
        this.schedule = schedule;
        this.policy = new StaleRowPolicy(scans.settings());
        this.wakeup = clock.wakeup(this::checkIfDue);
        this.background = wakeup.wakingAfter(background);
        ReconcileConfig config = policy.config();
        // A user's interval decides when tables are compared, and without a feed they are compared often anyway.
        this.enabled = config.readsTopics()
                && !config.keepsStaleRows()
                && !config.hasInterval()
                && !(scans.database() instanceof IncompleteFeed feed && feed.missesWrites());
        this.everyMillis = scans.settings().heartbeatInterval().toMillis();
        this.checkAt = clock.now() + everyMillis;
    }

    /** An earlier task may have ended between a change and its comparison. */
    void splitStarted() {
        checksAll = true;
        wakeup.wake();
    }

    void changed(Table table) {
        if (enabled && !table.equals(lastChanged)) {
            lastChanged = table;
            changed.add(table);
            wakeup.wake();
        }
    }

    void compared(List<ReconcileTarget> targets, long tookMillis) {
        targets.forEach(target -> pausedUntil.put(target.table(), wakeup.now() + PAUSE_FACTOR * tookMillis));
    }

    private void checkIfDue() {
        if (!enabled || checking || (!checksAll && changed.isEmpty()) || !wakeup.isDue(checkAt)) {
            return;
        }
        pausedUntil.values().removeIf(until -> until <= wakeup.now());
        boolean all = checksAll;
        List<Table> due = changed.stream()
                .filter(table -> !pausedUntil.containsKey(table))
                .toList();
        checkAt = wakeup.now() + everyMillis;
        if (!all && due.isEmpty()) {
            wakeup.wake();
            return;
        }
        due.forEach(changed::remove);
        lastChanged = null;
        checksAll = false;
        checking = true;
        background.run(() -> grownAmong(all ? scans.database().tables() : due), found -> {
            checking = false;
            checkAt = wakeup.now() + everyMillis;
            if (found.isEmpty()) {
                checksAll |= all;
                changed.addAll(due);
            } else if (!found.get().isEmpty()) {
                // Without digests, a comparison could not tell that a row's records agree.
                scans.records().includeDigests();
                changed.addAll(schedule.compareNow(found.get()));
            }
        });
    }

    /** Those of the tables that exist, and whose topics have grown. Empty if Kafka cannot tell now. Blocks. */
    private Optional<List<Table>> grownAmong(Collection<Table> tables) {
        Set<Table> grown = new HashSet<>();
        try {
            for (Table table : tables) {
                if (policy.reconciles(table)) {
                    String topic = scans.routes().present(scans.records().topic(table));
                    if (hasGrown(topic, client.partitionCount(topic))) {
                        grown.add(table);
                    }
                }
            }
        } catch (SourceException e) {
            if (!hasWarned) {
                LOG.warn(
                        "{}: cannot look for added partitions. {}",
                        scans.settings().connectorName(),
                        e.getMessage());
            }
            hasWarned = true;
            return Optional.empty();
        }
        return Optional.of(
                grown.isEmpty()
                        ? List.of()
                        : scans.database().tables().stream()
                                .filter(grown::contains)
                                .toList());
    }

    private boolean hasGrown(String topic, int partitions) {
        Seen before = topics.get(topic);
        if (partitions == 0 || (before != null && before.partitions == partitions)) {
            return partitions > 0 && before != null && before.grown;
        }
        if (before != null) {
            // The client remembers the former partitions.
            client.close();
        }
        boolean grown = (before != null && before.partitions < partitions) || hasMovedKey(topic, partitions);
        topics.put(topic, new Seen(partitions, grown));
        if (grown) {
            LOG.warn(
                    "{}: partitions were added to {}, so its tables are compared with it whenever they have changed."
                            + " A new topic ends that.",
                    scans.settings().connectorName(),
                    topic);
        }
        return grown;
    }

    /** Whether an early record lies elsewhere than Kafka's producer would now put it. */
    private boolean hasMovedKey(String topic, int partitions) {
        Map<TopicPartition, Long> ends = partitions == 1 ? Map.of() : client.endOffsets(List.of(topic));
        int[] read = {0};
        boolean[] moved = {false};
        for (int i = 0; i < partitions && read[0] < SAMPLED_RECORDS && !moved[0]; i++) {
            TopicPartition partition = new TopicPartition(topic, i);
            client.read(partition, 0, ends.getOrDefault(partition, 0L), record -> {
                moved[0] = record.key() != null
                        && Utils.toPositive(Utils.murmur2(record.key())) % partitions != record.partition();
                return !moved[0] && ++read[0] < SAMPLED_RECORDS;
            });
        }
        return moved[0];
    }
}
