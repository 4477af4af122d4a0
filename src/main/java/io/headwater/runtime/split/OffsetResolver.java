package io.headwater.runtime.split;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.SnapshotRequest;
import io.headwater.config.Start;
import io.headwater.model.OpenTransaction;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SettingsHistory;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.offset.WrittenTables;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.runtime.RuleInheritance;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.reconcile.DroppedTableFinder;
import io.headwater.runtime.settings.ReaderCompatibility;
import io.headwater.runtime.settings.SettingsChanges;
import io.headwater.runtime.settings.TableChange;
import io.headwater.spi.Database;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.Divisible;
import io.headwater.spi.optional.DynamicSplits;
import io.headwater.spi.optional.SplitHandover;
import io.headwater.spi.optional.TableScope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides where a split resumes, from the stored offsets, the settings and the database. Runs in the background. */
final class OffsetResolver {
    /** Sampling more tables than this before the first change would hold the stream up for too long. */
    private static final int TABLES_INFERRED_AT_START = 100;

    private static final int FORMER_TAGS_KEPT = 100;

    /** What must have happened to a start's offset before anything may follow it. */
    enum Awaits {
        /** Nothing, since it was read from the stored offsets. */
        STORED,
        NOTHING,
        /** The {@link StartJournal} has it, or else the worker has committed it. */
        JOURNAL,
        /** It depends on the clock, divides the split, or alone tells a later run which settings shaped the next rows. */
        COMMIT
    }

    /**
     * @param inferredTables tables whose schemas are to be stored with it
     * @param notice sentences about changed settings, each after a space
     * @param readBack the splits whose starts are in the journal until this offset is stored
     */
    record ResolvedStart(
            SplitOffset offset, Awaits awaits, List<Table> inferredTables, String notice, Set<String> readBack) {
        static ResolvedStart unchanged(SplitOffset offset, Awaits awaits) {
            return new ResolvedStart(offset, awaits, List.of(), "", Set.of());
        }
    }

    private final AssignedSplit split;
    private final SplitSource source;
    private final StoredOffsets offsets;
    private final SchemaLoader schemas;
    private final StartJournal starts;
    private final long beganMillis;
    private final Start configuredStart;
    private final String scope;
    private final Database database;
    private final List<SnapshotRequest> requests;
    private final RuleInheritance inheritance;
    private final StaleRowPolicy staleRows;
    private final SettingsChanges settingsChanges;
    private final UnseenDrops unseenDrops;
    private final boolean countsTransactions;

    OffsetResolver(
            HeadwaterConfig settings,
            AssignedSplit split,
            Database database,
            SplitSource source,
            SplitReaders.Host host,
            SchemaLoader schemas,
            StartJournal starts,
            long beganMillis) {
        this.split = split;
        this.database = database;
        this.source = source;
        this.offsets = host.offsets();
        this.schemas = schemas;
        this.starts = starts;
        this.beganMillis = beganMillis;
        this.configuredStart = settings.start();
        // A database without scopes stores the empty one.
        this.scope = database instanceof TableScope scoped ? scoped.scope() : "";
        this.countsTransactions = new TransactionConfig(settings).enabled();
        this.requests = settings.snapshotRequests();
        this.inheritance = new RuleInheritance(settings);
        this.staleRows = new StaleRowPolicy(settings);
        this.settingsChanges = new SettingsChanges(
                settings,
                database,
                new ReaderCompatibility(staleRows.records(), staleRows.config(), source, offsets, host.topics()));
        this.unseenDrops = new UnseenDrops(
                settings, split, database, source, schemas, new DroppedTableFinder(settings, database, host.topics()));
    }

    /** @param parent the offset that this split's parent ended with, if it may not be stored yet */
    ResolvedStart resolve(@Nullable SplitOffset parent) {
        List<String> ownerIds =
                new ArrayList<>(source instanceof SplitHandover handover ? handover.predecessors() : List.of());
        ownerIds.add(split.id());
        Map<String, SplitOffset> owners = formerOwners(ownerIds, parent);
        Map<String, SplitOffset> readBack = starts.unconfirmed(ownerIds);
        boolean unstored = owners.isEmpty() && !readBack.isEmpty();
        if (unstored) {
            owners = latestFirst(readBack);
            owners.replaceAll((id, offset) -> offset.afterRestart());
        }
        ResolvedStart start = resolveFrom(owners);
        // A start that was read back waits. If its position proves lost, a reset must not find it in the journal again.
        Awaits awaits = unstored ? Awaits.COMMIT : start.awaits;
        return new ResolvedStart(start.offset, awaits, start.inferredTables, start.notice, readBack.keySet());
    }

    private ResolvedStart resolveFrom(Map<String, SplitOffset> owners) {
        if (owners.isEmpty()) {
            long began = starts.firstStartMillis(beganMillis);
            SplitOffset.Metadata metadata = metadata(List.of(), 0, began, inheritance.initial(), SettingsHistory.NONE);
            ReconcileState initial = ReconcileState.initial(System.currentTimeMillis());
            if (configuredStart instanceof Start.Pasted && staleRows.records().peerLayout() != null) {
                // The topics that are taken over hold the other connector's rows.
                initial = initial.with(WrittenTables.UNKNOWN);
            }
            if (database instanceof DynamicSplits dynamic && unseenDrops.includeOwnTable()) {
                return ResolvedStart.unchanged(
                        new SplitOffset(dynamic.beforeDrop(), metadata, SnapshotState.NONE, initial), Awaits.NOTHING);
            }

            return fromStart(firstStart(began), metadata, initial, null);
        }
        String latestOwner = owners.keySet().iterator().next();
        SplitOffset latest = owners.values().iterator().next();
        if (latest.isDivided()) {
            return ResolvedStart.unchanged(latest, Awaits.STORED);
        }
        if (latestOwner.equals(split.id()) || !(source instanceof SplitHandover handover)) {
            // The number of an event's records that were sent is valid only while the event gives the same records.
            SplitOffset.Partial partial = hasPresentScope(latest)
                            && settingsChanges.keepRecordCounts(
                                    latest.metadata().settings())
                            && latest.metadata().unseenDrops().isEmpty()
                    ? latest.partial()
                    : null;
            return resumed(
                    latest.position(),
                    partial,
                    countsTransactions ? latest.transaction() : null,
                    Map.of(latestOwner, latest),
                    latest.metadata().generation());
        }
        return resumed(
                handover.inherit(positionsOf(owners)),
                null,
                null,
                owners,
                latest.metadata().generation() + 1);
    }

    /** A table that is found some time after its creation may have been written to meanwhile. */
    private Start firstStart(long began) {
        Table table = split.table();
        boolean hasNoSnapshot = table != null && staleRows.records().outbox().skipsSnapshotOf(table);
        boolean isNew =
                (hasNoSnapshot || configuredStart instanceof Start.Now || configuredStart instanceof Start.Pasted)
                        && database instanceof DynamicSplits dynamic
                        && dynamic.createdAfter(split.id(), Instant.ofEpochMilli(began));
        return !isNew ? configuredStart : hasNoSnapshot ? new Start.Earliest() : new Start.Snapshot();
    }

    /**
     * After a lost position, every table gets a new snapshot. A split whose table was dropped meanwhile only sends that
     * drop.
     */
    ResolvedStart afterGap(SplitOffset lost, SourceException cause) {
        if (!(database instanceof DynamicSplits)) {
            // A dynamic split ends with its table, so only the others can have missed a rename.
            inheritance.checkAfterGap(lost.metadata().rules(), database.tables());
        } else if (!database.tables().containsAll(tables())) {
            return ResolvedStart.unchanged(lost, Awaits.NOTHING);
        }
        String gap = "The position is lost: " + cause.getMessage();
        ResolvedStart start = fromStart(new Start.Snapshot(), lost.metadata(), lost.reconciliation(), gap);
        unseenDrops.checkGap(lost.reconciliation().written(), gap);
        return start;
    }

    /** The stored offsets of this split and of those that owned its keys before, latest first. */
    private Map<String, SplitOffset> formerOwners(List<String> ownerIds, @Nullable SplitOffset knownParent) {
        List<String> ids = new ArrayList<>(ownerIds);
        if (split.parent() != null) {
            ids.add(split.parent());
        }
        Map<String, SplitOffset> stored = offsets.splits(ids);
        stored.replaceAll((id, offset) -> offset.afterRestart());
        SplitOffset storedParent = stored.remove(split.parent());
        SplitOffset parent = knownParent == null ? storedParent : knownParent;
        String start = parent == null ? null : parent.successors().get(split.id());
        if (parent != null && start != null) {
            stored.computeIfPresent(split.id(), (id, own) -> own.descendsFrom(parent) ? own : null);
            stored.putIfAbsent(
                    split.id(),
                    new SplitOffset(() -> start, parent.metadata(), parent.snapshots(), parent.reconciliation()));
        }
        return latestFirst(stored);
    }

    private static Map<String, String> positionsOf(Map<String, SplitOffset> owners) {
        Map<String, String> positions = new LinkedHashMap<>();
        owners.forEach((id, offset) -> positions.put(id, offset.position().text()));
        return positions;
    }

    private static Map<String, SplitOffset> latestFirst(Map<String, SplitOffset> offsets) {
        Map<String, SplitOffset> owners = new LinkedHashMap<>();
        offsets.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, SplitOffset>>comparingLong(
                                owner -> -owner.getValue().metadata().generation())
                        .thenComparing(Map.Entry::getKey))
                .forEach(owner -> owners.put(owner.getKey(), owner.getValue()));
        return owners;
    }

    /** @param gap why the split starts over, or null if it has no offset */
    private ResolvedStart fromStart(
            Start start, SplitOffset.Metadata metadata, ReconcileState former, @Nullable String gap) {
        // The position comes first: a table made after the listing is then wholly in the feed.
        Position position = source.start(start);
        List<Table> gone = unseenDrops.find(table -> true);
        // A table that is created again before the listing is not dropped, but swept.
        List<Table> tables = tables();
        List<Table> dropped = unseenDrops.toSend(List.of(), gone, tables);
        List<Table> waiting = tables.stream()
                .filter(table -> start instanceof Start.Snapshot || isRequested(table, List.of()))
                .toList();
        // A sweep whose snapshot is abandoned knows nothing, so only a clear outlives a gap.
        ReconcileState reconciliation = former.retaining((table, method) -> method == Method.CLEAR)
                // Any table may have sent rows after the position that is lost, and before a crash.
                .withWritten(gap == null ? List.of() : waiting);
        reconciliation = gap == null
                ? staleRows.request(reconciliation, waiting, Method.SWEEP)
                : staleRows.require(reconciliation, waiting, Method.SWEEP, gap, StaleRowPolicy.KEEP);
        SplitOffset offset = new SplitOffset(
                position, metadata.withUnseenDrops(dropped), new SnapshotState(waiting, Map.of()), reconciliation);
        if (source instanceof Divisible divisible) {
            offset = offset.dividedInto(divisible.successors(position));
            if (offset.isDivided() && gap == null) {
                offset = offset.inRandomGeneration();
            }
        }
        // A schema stored before its first row cannot come out another way after a crash.
        List<Table> inferredTables =
                tables.stream().limit(TABLES_INFERRED_AT_START).toList();
        inferredTables.forEach(table -> schemas.prepare(source, table, Stream::empty));
        // After a crash, a first snapshot that was never stored starts later, and its sweep makes up for that.
        boolean repairable = start instanceof Start.Snapshot && gap == null && staleRows.reconcilesAll();
        boolean awaitsCommit =
                !repairable && (start instanceof Start.Snapshot || start instanceof Start.Now || offset.isDivided());
        Awaits awaits =
                !awaitsCommit ? Awaits.NOTHING : gap == null && starts.isEnabled() ? Awaits.JOURNAL : Awaits.COMMIT;
        return new ResolvedStart(offset, awaits, inferredTables, "", Set.of());
    }

    private ResolvedStart resumed(
            Position position,
            SplitOffset.@Nullable Partial partial,
            @Nullable OpenTransaction transaction,
            Map<String, SplitOffset> owners,
            long generation) {
        Function<Table, List<SplitHandover.Share>> shares = source instanceof SplitHandover handover
                ? handover.shares(positionsOf(owners)).orElse(null)
                : null;
        ResumedWork work = new ResumedWork(split.id(), owners, shares, database, staleRows);
        List<Table> gone = goneUnseen(owners.values(), work);
        List<Table> tables = tables();
        RuleHistory rules =
                inheritance.resume(RuleHistory.of(owners.values()), table -> database.owns(split.id(), table), tables);
        Map<Table, TableChange> changes = new HashMap<>();
        boolean shared = split.parent() != null || work.sharesTables();
        BinaryOperator<TableChange> greater = BinaryOperator.maxBy(Comparator.comparing(TableChange::repair));
        work.byFormerOwner(tables)
                .forEach((id, owned) -> settingsChanges
                        .since(requireNonNull(owners.get(id)), owned, shared)
                        .forEach((table, change) -> changes.merge(table, change, greater)));
        for (Table table : tables) {
            boolean requested = isRequested(table, work.honouredTags(table));
            work.add(
                    table,
                    changes.getOrDefault(table, TableChange.NONE),
                    requested,
                    configuredStart instanceof Start.Snapshot);
        }
        List<Table> dropped = unseenDrops.toSend(work.unseenDrops(), gone, tables);
        List<String> tags = owners.values().stream()
                .flatMap(offset -> offset.metadata().tags().stream())
                .toList();
        long began = owners.values().stream()
                .mapToLong(offset -> offset.metadata().beganMillis())
                .reduce(beganMillis, Math::min);
        SplitOffset offset = new SplitOffset(
                position,
                partial,
                metadata(
                                tags,
                                generation,
                                began,
                                rules,
                                owners.values().iterator().next().metadata().settings())
                        .withUnseenDrops(dropped),
                work.snapshots(),
                work.reconciliation(tables),
                Map.of(),
                transaction);
        return new ResolvedStart(
                offset, work.repairsTopics() ? Awaits.COMMIT : Awaits.NOTHING, List.of(), work.notice(), Set.of());
    }

    /** A drop has not reached a topic if its table was excluded then, or if other topics were in use. */
    private List<Table> goneUnseen(Collection<SplitOffset> owners, ResumedWork work) {
        if (settingsChanges.renameTopics(owners.iterator().next().metadata().settings())) {
            return unseenDrops.find(table -> true);
        }
        return owners.stream().allMatch(former -> former.metadata().scope() == null || hasPresentScope(former))
                ? List.of()
                : unseenDrops.find(table -> !work.wasCarried(table));
    }

    private List<Table> tables() {
        return split.table() != null
                ? List.of(split.table())
                : database.tables().stream()
                        .filter(table -> database.owns(split.id(), table))
                        .toList();
    }

    private boolean hasPresentScope(SplitOffset offset) {
        String stored = offset.metadata().scope();
        return stored != null && (database instanceof TableScope scoped ? scoped.isScope(stored) : stored.isEmpty());
    }

    private boolean isRequested(Table table, List<String> honoured) {
        return requests.stream().anyMatch(request -> !honoured.contains(request.toString()) && request.matches(table));
    }

    private SplitOffset.Metadata metadata(
            List<String> formerTags, long generation, long began, RuleHistory rules, SettingsHistory settings) {
        List<String> tags = Stream.concat(requests.stream().map(SnapshotRequest::toString), formerTags.stream())
                .distinct()
                .limit(requests.size() + FORMER_TAGS_KEPT)
                .toList();
        return new SplitOffset.Metadata(
                scope, tags, generation, began, rules, settingsChanges.after(settings), List.of());
    }
}
