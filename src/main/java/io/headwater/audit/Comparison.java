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
    enum Finding {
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

    private static final Set<Finding> DIFFERENCES = EnumSet.of(Finding.MISSING, Finding.EXTRA, Finding.DIFFERING);

    private final Truncations truncations;
    private final Consumer<String> differences;
    private final Map<Finding, Long> counts = new EnumMap<>(Finding.class);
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
                        count(Finding.EQUAL),
                        count(Finding.MISSING),
                        count(Finding.EXTRA),
                        count(Finding.DIFFERING),
                        count(Finding.CHANGED));
        return count(Finding.REFERENCED) == 0
                ? summary + "."
                : summary + "; " + count(Finding.REFERENCED) + " sent by reference.";
    }

    private long count(Finding verdict) {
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
        Finding verdict;
        if (row == null && live == null) {
            return;
        } else if (row == null) {
            verdict = Finding.EXTRA;
        } else if (live == null) {
            verdict = Finding.MISSING;
        } else if (standing.stream().map(AuditEntry::keyBytes).distinct().count() > 1) {
            // To a consumer the row is there twice, and its delete would remove only one.
            verdict = Finding.EXTRA;
        } else if (live.kind() == AuditEntry.EntryKind.REFERENCE) {
            verdict = Finding.REFERENCED;
        } else {
            verdict = live.digest() == row.digest() && !shared ? Finding.EQUAL : Finding.DIFFERING;
        }
        if (DIFFERENCES.contains(verdict)) {
            if (changed) {
                verdict = Finding.CHANGED;
            } else {
                differences.accept(EnumValidator.spelling(verdict) + " " + key);
            }
        }
        counts.merge(verdict, 1L, Long::sum);
    }
}
