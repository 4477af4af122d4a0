package io.headwater.audit;

import io.headwater.config.EnumValidator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One walk through the sorted entries, which gives each key a verdict. */
final class Comparison {
    enum Verdict {
        EQUAL,
        MISSING,
        EXTRA,
        DIFFERING,
        /** It differs, and was written while the audit ran. */
        CHANGED,
        /** The topic has only a reference to a row that was too large. */
        REFERENCED
    }

    /** Compaction, and a consumer that keeps a table, let a record replace only one of the same slot. */
    private record Slot(int partition, long keyBytes) {}

    private static final Set<Verdict> DIFFERENCES = EnumSet.of(Verdict.MISSING, Verdict.EXTRA, Verdict.DIFFERING);

    private final Truncations truncations;
    private final Consumer<String> differences;
    private final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);
    private String key = "";
    private @Nullable AuditEntry row;
    private final Map<Slot, AuditEntry> records = new LinkedHashMap<>();
    private boolean shared;
    private boolean changed;

    Comparison(SortedEntries entries, Truncations truncations, Consumer<String> differences) {
        this.truncations = truncations;
        this.differences = differences;
        entries.forEach(this::take);
        judge();
    }

    long differences() {
        return DIFFERENCES.stream().mapToLong(this::count).sum();
    }

    String summary() {
        String summary = "%s equal, %s missing, %s extra, %s differing; %s changed during the audit"
                .formatted(
                        count(Verdict.EQUAL),
                        count(Verdict.MISSING),
                        count(Verdict.EXTRA),
                        count(Verdict.DIFFERING),
                        count(Verdict.CHANGED));
        return count(Verdict.REFERENCED) == 0
                ? summary + "."
                : summary + "; " + count(Verdict.REFERENCED) + " sent by reference.";
    }

    private long count(Verdict verdict) {
        return counts.getOrDefault(verdict, 0L);
    }

    private void take(AuditEntry entry) {
        if (!entry.key().equals(key)) {
            judge();
            key = entry.key();
            row = null;
            records.clear();
            shared = false;
            changed = false;
        }
        switch (entry.kind()) {
            case ROW -> {
                // Two rows under one key: key.unique is untrue, and the topic can hold only one of them.
                shared |= row != null && row.digest() != entry.digest();
                row = entry;
            }
            case CHANGED -> changed = true;
            case RECORD, REFERENCE, DELETE ->
                records.put(new Slot(entry.location().partition(), entry.keyBytes()), entry);
        }
    }

    private void judge() {
        List<AuditEntry> standing = records.values().stream()
                .filter(record -> record.kind() != AuditEntry.EntryKind.DELETE && !truncations.end(record))
                .toList();
        AuditEntry live = standing.stream()
                .reduce((one, other) -> one.location().isAfter(other.location()) ? one : other)
                .orElse(null);
        Verdict verdict;
        if (row == null && live == null) {
            return;
        } else if (row == null) {
            verdict = Verdict.EXTRA;
        } else if (live == null) {
            verdict = Verdict.MISSING;
        } else if (standing.stream().map(AuditEntry::keyBytes).distinct().count() > 1) {
            // To a consumer the row is there twice, and its delete would remove only one.
            verdict = Verdict.EXTRA;
        } else if (live.kind() == AuditEntry.EntryKind.REFERENCE) {
            verdict = Verdict.REFERENCED;
        } else {
            verdict = live.digest() == row.digest() && !shared ? Verdict.EQUAL : Verdict.DIFFERING;
        }
        if (DIFFERENCES.contains(verdict)) {
            if (changed) {
                verdict = Verdict.CHANGED;
            } else {
                differences.accept(EnumValidator.spelling(verdict) + " " + key);
            }
        }
        counts.merge(verdict, 1L, Long::sum);
    }
}
