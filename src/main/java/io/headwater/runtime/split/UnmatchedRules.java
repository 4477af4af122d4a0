package io.headwater.runtime.split;

import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.Status;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Database;
import io.headwater.spi.Split;
import io.headwater.spi.optional.OwnFieldRules;
import io.headwater.spi.optional.OwnFieldRules.OwnRule;
import io.headwater.spi.optional.ServerSideFilter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the field rules that match no table, or no field in a sample of their tables. It takes samples rather than
 * watching the stream, since one task sees few rows after a restart, and none of another task's.
 */
final class UnmatchedRules {
    private static final int MOST_TABLES_SAMPLED = 100;
    private static final long LONGEST_PAUSE_MILLIS = 600_000;
    private static final String NO_FIELD = " matches no field in a sample of the rows.";

    private record RuleEntry(String setting, FieldRule rule) {
        List<List<String>> pathsIn(List<Table> names) {
            boolean hides = setting.equals(RecordConfig.FIELDS_EXCLUDE) || setting.equals(RecordConfig.FIELDS_MASK);
            return names.stream()
                    .flatMap(name -> (hides
                                    ? FieldRule.ofEitherReading(name, List.of(rule))
                                    : FieldRule.of(name, List.of(rule)))
                            .stream())
                    .map(FieldRule::path)
                    .toList();
        }

        @Override
        public String toString() {
            return setting + "=" + rule.label();
        }
    }

    /** @param undecided entries whose tables have no rows yet */
    private record Findings(List<String> unmatched, List<RuleEntry> undecided, List<OwnRule> undecidedOwn) {}

    private final RecordConfig settings;
    private final Database database;
    private final List<AssignedSplit> assigned;
    private final StoredOffsets offsets;
    private final BackgroundExecutor background;
    private final WakeupClock clock;
    private final List<String> unmatched = new ArrayList<>();
    private List<RuleEntry> undecided = new ArrayList<>();
    private List<OwnRule> undecidedOwn;
    private @Nullable Status warning;
    private long pause = 1000;
    private long checkAt;
    private boolean checking;

    UnmatchedRules(
            RecordConfig settings,
            Database database,
            List<AssignedSplit> assigned,
            StoredOffsets offsets,
            BackgroundExecutor background,
            WakeupClock clock) {
        this.settings = settings;
        this.database = database;
        this.assigned = assigned;
        this.offsets = offsets;
        this.background = background;
        this.clock = clock;
        this.checkAt = clock.now();
        this.undecidedOwn = database instanceof OwnFieldRules own ? own.fieldRules() : List.of();
        settings.fieldRules()
                .forEach((setting, rules) -> rules.forEach(rule -> undecided.add(new RuleEntry(setting, rule))));
    }

    /** On the poll thread. Each warning is returned once, and names all that earlier ones did, which it replaces. */
    List<Status> takeWarnings() {
        if (!checking && !(undecided.isEmpty() && undecidedOwn.isEmpty()) && clock.now() >= checkAt) {
            checking = true;
            List<RuleEntry> entries = undecided;
            List<OwnRule> own = undecidedOwn;
            // A warning is no reason to stop the task. A real fault also fails the feed.
            background.run(
                    () -> check(entries, own), this::note, failure -> note(new Findings(List.of(), entries, own)));
        }
        Status taken = warning;
        warning = null;
        return taken == null ? List.of() : List.of(taken);
    }

    private void note(Findings findings) {
        checking = false;
        undecided = findings.undecided;
        undecidedOwn = findings.undecidedOwn;
        checkAt = clock.now() + pause;
        pause = Math.min(LONGEST_PAUSE_MILLIS, 2 * pause);
        if (unmatched.addAll(findings.unmatched)) {
            String message = String.join(" ", unmatched) + " Check the spelling and the letter case: an entry that"
                    + " matches nothing hides nothing. It still applies to whatever matches it later.";
            warning = new Status("unmatched-rules", StoredOffsets.NO_SPLIT, null, message, null, null);
        }
    }

    /** Blocks. */
    private Findings check(List<RuleEntry> entries, List<OwnRule> ownRules) {
        List<Split> splits = database.splits();
        if (splits.isEmpty()) {
            return new Findings(List.of(), entries, ownRules);
        }
        // Only the task of the first split checks. The successors of a divided split may each have a task.
        Split first = splits.get(0);
        if (assigned.stream()
                .noneMatch(own -> own.id().equals(first.id())
                        || (own.table() != null && own.table().equals(first.table())))) {
            return new Findings(List.of(), List.of(), List.of());
        }
        RuleHistory history = RuleHistory.of(
                offsets.splits(splits.stream().map(Split::id).toList()).values());
        Set<RuleEntry> withTable = new HashSet<>();
        Set<RuleEntry> withRows = new HashSet<>();
        List<RuleEntry> open = new ArrayList<>(entries);
        int sampled = 0;
        for (Table table : database.tables()) {
            List<Table> names = Stream.concat(Stream.of(table), history.formerNamesOf(table).stream())
                    .toList();
            List<RuleEntry> applying = open.stream()
                    .filter(entry -> !entry.pathsIn(names).isEmpty())
                    .toList();
            withTable.addAll(applying);
            // Beyond the limit a table is sampled only for an entry of its own that has met no row.
            if (applying.isEmpty()
                    || (sampled >= MOST_TABLES_SAMPLED
                            && applying.stream()
                                    .allMatch(entry -> entry.rule.table() == null || withRows.contains(entry)))
                    || sampled >= MOST_TABLES_SAMPLED + entries.size()) {
                continue;
            }
            sampled++;
            List<Value> rows = sample(table, splits);
            if (!rows.isEmpty()) {
                withRows.addAll(applying);
                open.removeAll(matched(applying, names, rows));
            }
        }
        Findings findings = new Findings(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (OwnRule rule : ownRules) {
            switch (rule.lookFor(settings.sampleRows())) {
                case NOT_FOUND -> findings.unmatched.add(rule.label() + NO_FIELD);
                case NO_ROWS -> findings.undecidedOwn.add(rule);
                case FOUND -> {}
            }
        }
        for (RuleEntry entry : open) {
            if (withRows.contains(entry)) {
                findings.unmatched.add(entry + NO_FIELD);
            } else if (entry.rule.table() != null && !withTable.contains(entry)) {
                findings.unmatched.add(entry + " matches no captured table.");
            } else {
                findings.undecided.add(entry);
            }
        }
        return findings;
    }

    private List<Value> sample(Table table, List<Split> splits) {
        return splits.stream()
                .filter(split -> database.owns(split.id(), table))
                .map(split -> database.open(split.id()).sample(table, settings.sampleRows()))
                .filter(rows -> !rows.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    /** @param names the table's present name, and then its former ones */
    private List<RuleEntry> matched(List<RuleEntry> entries, List<Table> names, List<Value> rows) {
        return entries.stream()
                .filter(entry -> entry.pathsIn(names).stream()
                        .anyMatch(path -> rows.stream().anyMatch(FieldFilter.finder(path))
                                || (database instanceof ServerSideFilter filter
                                        && filter.hasWithheldField(names.get(0), path, settings.sampleRows()))))
                .toList();
    }
}
