package io.headwater.runtime.reconcile;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.RowKey;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SnapshotState.TableSnapshot;
import io.headwater.record.RecordFactory;
import io.headwater.replay.TopicIndex;
import io.headwater.runtime.emit.Repair;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A comparison's scans of its tables. Each split's snapshot reads the rows, and only those that differ are sent. */
final class TableScans {
    private final Map<ReconcileTarget, ScanCheckpoint> checkpoints = new LinkedHashMap<>();
    private final TopicIndex index;
    private final RecordFactory records;
    private final Set<Operation> repaired;
    private final ReconcileProgress progress;

    /**
     * Whether a record without a digest, as an earlier version or another connector wrote it, counts as equal to its row.
     * Otherwise the first comparison sends the whole table again.
     */
    private final boolean trustsFeed;

    /** Whether only added partitions have called for the comparison. It then sends no row that is on one or on none. */
    private final boolean unscheduled;

    /** A partition's number means nothing where transforms have sent a table to several topics. */
    private boolean hasOneTopic;

    /** @param repaired what may be sent for rows that are missing (create) or differ (update) */
    TableScans(
            TopicScanFactory scans,
            List<ReconcileTarget> targets,
            TopicIndex index,
            Set<Operation> repaired,
            ReconcileProgress progress) {
        this.index = index;
        this.records = scans.records();
        this.repaired = repaired;
        this.progress = progress;
        this.trustsFeed = ComparisonSchedule.servesOnlyDeletes(scans.settings(), scans.database());
        this.unscheduled =
                ComparisonSchedule.interval(scans.settings(), scans.database()).isEmpty();
        Path directory = Path.of(System.getProperty("java.io.tmpdir"));
        for (ReconcileTarget target : targets) {
            checkpoints.put(
                    target,
                    new ScanCheckpoint(
                            directory,
                            scans.settings().connectorName(),
                            target.split().id,
                            target.table(),
                            target.request().mark()));
        }
    }

    /** Confirms the rows that earlier runs found, and returns how far their scans got. Blocks. */
    Map<ReconcileTarget, TableSnapshot> load() {
        Map<ReconcileTarget, TableSnapshot> resumed = new HashMap<>();
        index.linkTombstones();
        checkpoints.forEach(
                (target, checkpoint) -> checkpoint.load(index::confirm).ifPresent(rest -> resumed.put(target, rest)));
        return resumed;
    }

    void begin(Map<ReconcileTarget, TableSnapshot> resumed, Set<String> topics) {
        hasOneTopic = topics.size() == 1;
        checkpoints.forEach((target, checkpoint) -> {
            target.split()
                    .tracker
                    .beginComparison(target.table(), resumed.get(target), row -> repairOf(row, checkpoint));
            target.split().wakeup.wake();
        });
        resumed.forEach(progress::resumed);
    }

    boolean haveEnded() {
        return checkpoints.keySet().stream()
                .noneMatch(target -> snapshotsOf(target).contains(target.table()));
    }

    /** Notes how far the scans are. The result saves that, and is run once all that is queued now is in Kafka. */
    Runnable checkpoint() {
        Map<ReconcileTarget, TableSnapshot> reached = new HashMap<>();
        for (ReconcileTarget target : checkpoints.keySet()) {
            SnapshotState snapshots = snapshotsOf(target);
            if (!snapshots.waiting().contains(target.table())) {
                reached.put(target, snapshots.inProgress().getOrDefault(target.table(), ScanCheckpoint.SCANNED));
            }
        }
        return () -> reached.forEach(
                (target, rest) -> requireNonNull(checkpoints.get(target)).save(rest));
    }

    /** Stops the scans whose requests still stand. They go on from their checkpoints when those are met anew. */
    void cancel() {
        for (ReconcileTarget target : checkpoints.keySet()) {
            if (target.isCurrent()) {
                target.split().snapshot.cancel(target.table()::equals);
                target.split().tracker.cancelComparison(target.table());
            }
        }
    }

    /** Deletes the checkpoints of the requests that were met or replaced. */
    void deleteCheckpoints() {
        checkpoints.forEach((target, checkpoint) -> {
            if (!target.isCurrent()) {
                checkpoint.delete();
            }
        });
    }

    private @Nullable Repair repairOf(Change row, ScanCheckpoint checkpoint) {
        RowKey key = records.key(row);
        long hash = key.hash(index.seed());
        checkpoint.found(hash);
        long digest = records.digest(row);
        TopicIndex.Verdict verdict = index.compare(hash, digest);
        Operation operation = verdict == TopicIndex.Verdict.MISSING ? Operation.CREATE : Operation.UPDATE;
        // A tombstone cannot remove a live row's old record: a reader that got to it last would lose the row.
        List<Integer> outdated = hasOneTopic ? index.outdatedPartitions(hash, digest) : List.of();
        boolean isRight = unscheduled || verdict == TopicIndex.Verdict.EQUAL || (trustsFeed && index.lacksDigest(hash));
        if (outdated.isEmpty() ? isRight || !repaired.contains(operation) : !repaired.contains(Operation.UPDATE)) {
            return null;
        }
        // A scan can find a row twice.
        index.markCurrent(hash);
        progress.sentRow(row.table());
        return new Repair(row.as(outdated.isEmpty() ? operation : Operation.UPDATE), key, outdated);
    }

    private static SnapshotState snapshotsOf(ReconcileTarget target) {
        return target.split().tracker.offset().snapshots();
    }
}
