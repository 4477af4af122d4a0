package io.headwater.offset;

import io.headwater.model.OpenTransaction;
import io.headwater.model.Table;
import io.headwater.spi.Position;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * All that a split needs to resume after one record. The stream position and the snapshot state are stored together,
 * since an at-least-once worker commits source partitions independently.
 *
 * @param position the feed goes on strictly after this
 * @param partial the event after {@code position}, if some of its records were sent
 * @param successors position by split, once this split was divided and so has ended
 * @param transaction under {@code record.transactions}, the one that is open. It counts no row of {@code partial}
 */
public record SplitOffset(
        Position position,
        @Nullable Partial partial,
        Metadata metadata,
        SnapshotState snapshots,
        ReconcileState reconciliation,
        Map<String, String> successors,
        @Nullable OpenTransaction transaction) {

    /** For a split that begins here, between events and transactions. */
    public SplitOffset(Position position, Metadata metadata, SnapshotState snapshots, ReconcileState reconciliation) {
        this(position, null, metadata, snapshots, reconciliation, Map.of(), null);
    }

    /** Stands in for a position in the list of known splits. */
    public static final String NO_POSITION = "none";

    /** An event, named by its own position, and how many of its records were sent. */
    public record Partial(Position event, int sent) {}

    /**
     * The settings under which an offset was written, as far as a later run must know them.
     *
     * @param scope the choice of tables; null in an offset that a user wrote, which is taken to cover every table
     * @param tags the {@code snapshot.again} entries that were carried out
     * @param generation rises each time the keys are reassigned to other splits, so the latest owner of a key can be told
     * @param beganMillis tables that were created after this came after the connector first ran
     * @param unseenDrops tables that were dropped where the feed did not see it, until {@code on.drop} has been applied
     */
    public record Metadata(
            @Nullable String scope,
            List<String> tags,
            long generation,
            long beganMillis,
            RuleHistory rules,
            SettingsHistory settings,
            List<Table> unseenDrops) {
        private Metadata with(long nextGeneration, RuleHistory nextRules) {
            return new Metadata(scope, tags, nextGeneration, beganMillis, nextRules, settings, unseenDrops);
        }

        public Metadata withUnseenDrops(List<Table> tables) {
            return new Metadata(scope, tags, generation, beganMillis, rules, settings, tables);
        }
    }

    /** For {@link StoredOffsets#NO_SPLIT}, whose successors are the connector's splits. They find their own starts. */
    public static SplitOffset ofKnownSplits(List<String> splits, long beganMillis) {
        Map<String, String> successors = new TreeMap<>();
        splits.forEach(split -> successors.put(split, NO_POSITION));
        return new SplitOffset(
                () -> NO_POSITION,
                null,
                new Metadata(null, List.of(), 0, beganMillis, RuleHistory.NONE, SettingsHistory.NONE, List.of()),
                SnapshotState.NONE,
                ReconcileState.UNKNOWN,
                successors,
                null);
    }

    public SplitOffset at(Position next) {
        return new SplitOffset(next, null, metadata, snapshots, reconciliation, successors, transaction);
    }

    /** At a batch's end. The event that an earlier run sent in part may be yet to come. */
    public SplitOffset passing(Position end) {
        return new SplitOffset(end, partial, metadata, snapshots, reconciliation, successors, transaction);
    }

    public SplitOffset within(Position event, int sent) {
        return new SplitOffset(
                position, new Partial(event, sent), metadata, snapshots, reconciliation, successors, transaction);
    }

    public SplitOffset with(SnapshotState next) {
        return new SplitOffset(position, partial, metadata, next, reconciliation, successors, transaction);
    }

    public SplitOffset with(ReconcileState next) {
        return new SplitOffset(position, partial, metadata, snapshots, next, successors, transaction);
    }

    public SplitOffset with(RuleHistory rules) {
        return with(metadata.with(metadata.generation, rules));
    }

    public SplitOffset with(Metadata next) {
        return new SplitOffset(position, partial, next, snapshots, reconciliation, successors, transaction);
    }

    public SplitOffset in(@Nullable OpenTransaction open) {
        return new SplitOffset(position, partial, metadata, snapshots, reconciliation, successors, open);
    }

    public SplitOffset dividedInto(Map<String, Position> children) {
        Map<String, String> positions = new TreeMap<>();
        children.forEach((split, start) -> positions.put(split, start.text()));
        return new SplitOffset(position, partial, metadata, snapshots, reconciliation, positions, transaction);
    }

    /** A snapshot can have sent rows after this offset was stored, also of tables that are gone by now. */
    public SplitOffset afterRestart() {
        return with(reconciliation.withWritten(snapshots.tables()));
    }

    /**
     * For a division that may never be stored although its successors' offsets are. They inherit the generation, so
     * those of a later division can tell that these offsets are not theirs.
     */
    public SplitOffset inRandomGeneration() {
        return with(metadata.with(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE), metadata.rules));
    }

    /** False for an offset that is left from another division of the same split. One that a user wrote always counts. */
    public boolean descendsFrom(SplitOffset parent) {
        return metadata.generation == 0 || metadata.generation == parent.metadata.generation;
    }

    /** The position of the newest change of which any record was sent. */
    public Position newest() {
        return partial == null ? position : partial.event();
    }

    public boolean isDivided() {
        return !successors.isEmpty();
    }
}
