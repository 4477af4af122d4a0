package io.headwater.runtime.reconcile;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.replay.TopicClient;
import io.headwater.replay.TopicCursor;
import io.headwater.replay.TopicIndex;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.emit.Repair;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes one topic equal to its tables, on the poll thread:
 *
 * <ol>
 *   <li>Index the topic, once all that was sent is in it.
 *   <li>In a comparison, scan the tables as a snapshot does, and send only the rows that differ.
 *   <li>Let the streams catch up, since a scan misses a row that a write moves.
 *   <li>Delete the rows that nothing has confirmed, and read the topic on to see that they are gone.
 * </ol>
 *
 * <p>From the first step on, each row that a stream sends confirms its key, as an earlier one does by its mark. A repair is decided when its turn comes in
 * the split's queue, so it never follows a newer change to its key.
 */
final class Reconciliation {
    private final List<ReconcileTarget> targets;
    private final Set<Table> tables;
    private final TopicClient client;
    private final TopicScanFactory scans;
    private final StaleRowDeletes deletes;
    private final RecordFactory records;
    private final TableScans tableScans;
    private final long checkpointMillis;
    private final ReconcileSteps steps;
    private final ReconcileProgress progress;
    private final TopicIndex index;
    private @Nullable TopicScan scan;
    private boolean listening;
    private boolean scanningTables;
    private boolean checkpointing;
    private boolean hasCheckpoint;
    private long checkpointAt;
    private long staleBefore = Long.MAX_VALUE;

    /** @param repaired what a comparison may send for rows that are missing (create) or differ (update) */
    Reconciliation(
            List<ReconcileTarget> targets,
            TopicClient client,
            TopicScanFactory scans,
            StaleRowDeletes deletes,
            Set<Operation> repaired,
            ReconcileSteps steps,
            ReconcileProgress progress) {
        this.targets = targets;
        this.tables = targets.stream().map(ReconcileTarget::table).collect(Collectors.toSet());
        this.client = client;
        this.scans = scans;
        this.deletes = deletes;
        this.records = scans.records();
        this.index = isComparison() ? new TopicIndex(targets.get(0).request().mark()) : new TopicIndex();
        this.tableScans = new TableScans(scans, isComparison() ? targets : List.of(), index, repaired, progress);
        this.checkpointMillis = scans.settings().heartbeatInterval().toMillis();
        this.steps = steps;
        this.progress = progress;
    }

    void start() {
        Set<Table> written = targets.stream()
                .filter(target -> target.split().state().written().contains(target.table()))
                .map(ReconcileTarget::table)
                .collect(Collectors.toSet());
        // The queues may still hold rows from before the request, such as a dropped table's last ones.
        steps.afterEmitted(() -> listening = true);
        steps.afterBarrier(
                progress.started(),
                barrier -> steps.inBackground(() -> scans.open(client, index, targets, barrier, written), opened -> {
                    scan = opened;
                    if (isComparison()) {
                        index(this::scanTables);
                    } else {
                        steps.inBackground(this::isNewTopic, isNew -> {
                            if (isNew) {
                                finish();
                            } else {
                                index(() -> steps.afterStreamsCatchUp(this::deleteStale));
                            }
                        });
                    }
                }));
    }

    /** Returns false once the reconciliation has finished, or was cancelled because a target is no longer current. */
    boolean advance() {
        if (!steps.isActive()) {
            close();
            if (scanningTables) {
                tableScans.cancel();
            }
            tableScans.deleteCheckpoints();
            return false;
        }
        if (scanningTables && !checkpointing) {
            advanceScans();
        }
        steps.advance();
        return true;
    }

    /** Called for each row or delete that a stream or a snapshot has just sent. */
    void sent(Change change) {
        if (listening && tables.contains(change.table())) {
            index.markCurrent(records.key(change).hash(index.seed()));
            // Under key.fields an update can also delete the key that its row had.
            if (change.operation() == Operation.UPDATE && change.before() != null) {
                index.markCurrent(records.key(change.asDelete()).hash(index.seed()));
            }
        }
    }

    void close() {
        index.close();
    }

    private boolean isComparison() {
        return targets.get(0).isComparison();
    }

    private boolean isNewTopic() {
        int mark = targets.get(0).request().mark();
        return targets.stream().allMatch(target -> target.request().mark() == mark)
                && requireNonNull(scan).beginsWithMark(mark);
    }

    private void index(Runnable then) {
        TopicScan topics = requireNonNull(scan);
        steps.inBackground(topics::indexMore, left -> {
            progress.indexed(topics.recordsRead(), left);
            if (left > 0) {
                index(then);
            } else {
                then.run();
            }
        });
    }

    private void scanTables() {
        steps.inBackground(tableScans::load, resumed -> {
            scanningTables = true;
            checkpointAt = steps.now() + checkpointMillis;
            tableScans.begin(resumed, requireNonNull(scan).topics);
        });
    }

    /** A scan that ends before its first checkpoint gets none. The next step waits for one that is under way. */
    private void advanceScans() {
        boolean ended = tableScans.haveEnded();
        if (steps.isDue(checkpointAt) || (ended && hasCheckpoint)) {
            checkpointing = true;
            Runnable save = tableScans.checkpoint();
            steps.afterBarrier(progress.scanning(), barrier -> {
                save.run();
                checkpointing = false;
                hasCheckpoint = true;
                checkpointAt = steps.now() + checkpointMillis;
                if (ended) {
                    endScans();
                }
            });
        } else if (ended) {
            endScans();
        }
    }

    private void endScans() {
        scanningTables = false;
        steps.afterStreamsCatchUp(this::verify);
    }

    /** Reads the topics on, up to all that has been sent, and deletes what is still stale. */
    private void verify() {
        steps.afterBarrier(
                progress.verifying(),
                barrier -> steps.inBackground(
                        () -> {
                            requireNonNull(scan).extend();
                            return true;
                        },
                        extended -> index(this::deleteStale)));
    }

    private void deleteStale() {
        whileOwning(index::countStale, stale -> {
            if (stale == 0) {
                finish();
                return;
            }
            if (stale >= staleBefore) {
                throw SourceException.fatal("Deletes did not remove " + stale + " stale rows of " + tables + " from "
                        + requireNonNull(scan).topics + ". A transform drops them or sends them elsewhere, or the key"
                        + " converter writes other bytes than it did. Undo that; or delete the topic and add the table"
                        + " to snapshot.again; or set " + StaleRowPolicy.KEEP + ".");
            }
            staleBefore = stale;
            deleteNext(requireNonNull(scan).cursor.rewound());
        });
    }

    private void deleteNext(TopicCursor pass) {
        if (pass.remaining() == 0) {
            verify();
            return;
        }

        // The list outlives an attempt that fails, since the pass does not go back.
        List<TopicScan.StaleRow> stale = new ArrayList<>();
        whileOwning(
                () -> {
                    requireNonNull(scan).findStale(pass, stale);
                    return deletes.of(stale.stream().distinct().toList());
                },
                found -> {
                    found.forEach(this::queue);
                    steps.afterEmitted(() -> deleteNext(pass));
                });
    }

    /** If rows have other owners by the end of the work, it is abandoned, and the requests are met anew. */
    private <T> void whileOwning(Supplier<T> work, Consumer<T> then) {
        steps.inBackground(
                () -> Optional.of(work.get())
                        .filter(result -> requireNonNull(scan).ownersAreCurrent()),
                result -> result.ifPresentOrElse(then, steps::end));
    }

    private void queue(StaleRowDeletes.Deletes batch) {
        batch.found().forEach(this::sent);
        for (Repair delete : batch.repairs()) {
            batch.target().split().tracker.sendRepair(() -> {
                if (index.isConfirmed(delete.key().hash(index.seed()))) {
                    return null;
                }
                progress.sentDelete(batch.target().table());
                return delete;
            });
        }
    }

    private void finish() {
        progress.finished(requireNonNull(scan).foreignRecords());
        steps.end();
    }
}
