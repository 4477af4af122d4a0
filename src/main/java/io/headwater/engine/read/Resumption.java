package io.headwater.engine.read;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.config.CopyRequest;
import io.headwater.engine.config.Start;
import io.headwater.engine.offset.Copies;
import io.headwater.engine.offset.RuleHistory;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out where a split goes on, from the stored offsets, the settings and the database. Runs in the background. */
final class Resumption {
    /** Sampling more tables than this before the first change would hold the stream up for too long. */
    private static final int TABLES_LEARNT_AT_START = 100;

    private static final int FORMER_TAGS_KEPT = 100;

    /**
     * @param pinned whether the offset depends on the clock or divides the split, so that nothing may follow it until it is stored
     * @param learnt tables whose schemas are to be stored with it
     * @param requested tables that {@code snapshot.again} has just asked for
     */
    record Beginning(SplitOffset offset, boolean pinned, List<Table> learnt, Set<Table> requested) {}

    private final Assigned split;
    private final SplitSource source;
    private final Context context;
    private final Database database;
    private final List<CopyRequest> requests;
    private final RuleInheritance inheritance;

    Resumption(Assigned split, SplitSource source, Context context) {
        this.split = split;
        this.source = source;
        this.context = context;
        this.database = context.database();
        this.requests = context.settings().copyRequests();
        this.inheritance = new RuleInheritance(context.settings());
    }

    Beginning begin() {
        Map<String, SplitOffset> owners = formerOwners();
        if (owners.isEmpty()) {
            Start start = context.settings().start();
            boolean isNew = (start instanceof Start.Now || start instanceof Start.Token)
                    && source.createdAfter(Instant.ofEpochMilli(context.beganMillis()));
            return afresh(
                    isNew ? new Start.Snapshot() : start,
                    terms(List.of(), 0, context.beganMillis(), inheritance.initial()));
        }
        String latestOwner = owners.keySet().iterator().next();
        SplitOffset latest = owners.values().iterator().next();
        if (latest.isDivided()) {
            return new Beginning(latest, false, List.of(), Set.of());
        }
        if (latestOwner.equals(split.id())) {
            // The count of an event's records holds only for the tables that it was counted for.
            SplitOffset.Partial partial = database.scope().equals(latest.terms().scope()) ? latest.partial() : null;
            return resumed(
                    latest.position(),
                    partial,
                    Map.of(latestOwner, latest),
                    latest.terms().generation());
        }
        Map<String, String> positions = new LinkedHashMap<>();
        owners.forEach((id, offset) -> positions.put(id, offset.position().text()));
        return resumed(source.inherit(positions), null, owners, latest.terms().generation() + 1);
    }

    /** After a gap, every table is copied again. A split whose table has gone meanwhile has only its drop to send. */
    Beginning afterGap(SplitOffset lost) {
        // A split that is bound to one table cannot be renamed.
        if (split.table() == null) {
            inheritance.checkAfterGap(lost.terms().rules(), database.tables());
        }
        return split.table() != null && !database.tables().contains(split.table())
                ? new Beginning(lost, false, List.of(), Set.of())
                : afresh(new Start.Snapshot(), lost.terms());
    }

    /** The stored offsets that speak of this split's keys, latest first. */
    private Map<String, SplitOffset> formerOwners() {
        List<String> predecessors = database.predecessors(split.id());
        Map<String, SplitOffset> stored = context.offsets()
                .splits(Stream.concat(
                                Stream.of(split.id(), split.parent()).filter(Objects::nonNull), predecessors.stream())
                        .toList());
        SplitOffset parent = stored.remove(split.parent());
        String start = parent == null ? null : parent.successors().get(split.id());
        if (parent != null && start != null) {
            stored.putIfAbsent(
                    split.id(), new SplitOffset(() -> start, null, parent.terms(), parent.copies(), Map.of()));
        }
        Map<String, SplitOffset> owners = new LinkedHashMap<>();
        stored.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, SplitOffset>>comparingLong(
                                owner -> -owner.getValue().terms().generation())
                        .thenComparing(Map.Entry::getKey))
                .forEach(owner -> owners.put(owner.getKey(), owner.getValue()));
        return owners;
    }

    private Beginning afresh(Start start, SplitOffset.Terms terms) {
        // The position comes first: a table made after the listing is then wholly in the feed.
        Position position = source.start(start);
        List<Table> tables = tables();
        List<Table> waiting = tables.stream()
                .filter(table -> start instanceof Start.Snapshot || isRequested(table, List.of()))
                .toList();
        SplitOffset offset = new SplitOffset(position, null, terms, new Copies(waiting, Map.of()), Map.of());
        if (split.table() != null) {
            try (Feed feed = source.follow(position.text())) {
                offset = offset.dividedInto(feed.divide());
            }
        }
        // A schema stored before its first row cannot come out another way after a crash.
        List<Table> learnt = tables.stream().limit(TABLES_LEARNT_AT_START).toList();
        learnt.forEach(table -> context.schemas().prepare(source, table, Stream::empty));
        boolean pinned = start instanceof Start.Snapshot || start instanceof Start.Now || offset.isDivided();
        return new Beginning(offset, pinned, learnt, Set.of());
    }

    private Beginning resumed(
            Position position,
            SplitOffset.@Nullable Partial partial,
            Map<String, SplitOffset> owners,
            long generation) {
        boolean copiesNewTables = context.settings().start() instanceof Start.Snapshot;
        Map<String, Set<Table>> waitingOf = new HashMap<>();
        owners.forEach(
                (id, offset) -> waitingOf.put(id, Set.copyOf(offset.copies().waiting())));
        List<Table> waiting = new ArrayList<>();
        Map<Table, Copies.Copy> underWay = new LinkedHashMap<>();
        Set<Table> requested = new HashSet<>();
        List<Table> tables = tables();
        RuleHistory rules =
                inheritance.resume(RuleHistory.of(owners.values()), table -> database.owns(split.id(), table), tables);
        for (Table table : tables) {
            String owner = owners.keySet().stream()
                    .filter(id -> database.owns(id, table))
                    .findFirst()
                    .orElse(null);
            SplitOffset former = owner == null ? null : owners.get(owner);
            if (isRequested(table, former == null ? List.of() : former.terms().tags())) {
                requested.add(table);
                waiting.add(table);
            } else if (former == null || !covers(former, table)) {
                if (copiesNewTables) {
                    waiting.add(table);
                }
            } else if (requireNonNull(waitingOf.get(owner)).contains(table)) {
                waiting.add(table);
            } else if (former.copies().underWay().containsKey(table)) {
                underWay.put(table, former.copies().underWay().get(table));
            }
        }
        List<String> tags = owners.values().stream()
                .flatMap(offset -> offset.terms().tags().stream())
                .toList();
        long began = owners.values().stream()
                .mapToLong(offset -> offset.terms().beganMillis())
                .reduce(context.beganMillis(), Math::min);
        SplitOffset offset = new SplitOffset(
                position, partial, terms(tags, generation, began, rules), new Copies(waiting, underWay), Map.of());
        return new Beginning(offset, false, List.of(), requested);
    }

    private List<Table> tables() {
        return split.table() != null
                ? List.of(split.table())
                : database.tables().stream()
                        .filter(table -> database.owns(split.id(), table))
                        .toList();
    }

    private boolean covers(SplitOffset former, Table table) {
        String scope = former.terms().scope();
        return scope == null || scope.equals(database.scope()) || database.covers(scope, table);
    }

    private boolean isRequested(Table table, List<String> honoured) {
        return requests.stream().anyMatch(request -> !honoured.contains(request.toString()) && request.names(table));
    }

    private SplitOffset.Terms terms(List<String> formerTags, long generation, long beganMillis, RuleHistory rules) {
        List<String> tags = Stream.concat(requests.stream().map(CopyRequest::toString), formerTags.stream())
                .distinct()
                .limit(requests.size() + FORMER_TAGS_KEPT)
                .toList();
        return new SplitOffset.Terms(database.scope(), tags, generation, beganMillis, rules);
    }
}
