package io.headwater.offset;

import io.headwater.model.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a later run must know to apply the field rules as this one does. Immutable.
 *
 * @param formerNames for each renamed table, the earlier names of its rows under which the rules hide more
 * @param globsChecked whether the rules have table globs without a dot, and were applied with those matching table names
 *     only. Version 0.2.1 also matched them against the database's name
 */
public record RuleHistory(Map<Table, List<Table>> formerNames, boolean globsChecked) {
    public static final RuleHistory NONE = new RuleHistory(Map.of(), false);

    /** What the offsets of the latest generation know together. Every split sees every rename, each at its own pace. */
    public static RuleHistory of(Collection<SplitOffset> offsets) {
        long latest = offsets.stream()
                .mapToLong(offset -> offset.metadata().generation())
                .max()
                .orElse(0);
        RuleHistory all = NONE;
        for (SplitOffset offset : offsets) {
            if (offset.metadata().generation() == latest) {
                RuleHistory one = offset.metadata().rules();
                all = new RuleHistory(all.formerNames, all.globsChecked || one.globsChecked);
                for (Map.Entry<Table, List<Table>> table : one.formerNames.entrySet()) {
                    all = all.adding(table.getKey(), table.getValue());
                }
            }
        }
        return all;
    }

    public List<Table> formerNamesOf(Table table) {
        return formerNames.getOrDefault(table, List.of());
    }

    public RuleHistory adding(Table table, List<Table> names) {
        if (formerNamesOf(table).containsAll(names)) {
            return this;
        }
        Map<Table, List<Table>> next = new LinkedHashMap<>(formerNames);
        next.put(
                table,
                Stream.concat(formerNamesOf(table).stream(), names.stream())
                        .distinct()
                        .toList());
        return new RuleHistory(next, globsChecked);
    }

    public RuleHistory without(Table table) {
        Map<Table, List<Table>> next = new LinkedHashMap<>(formerNames);
        return next.remove(table) == null ? this : new RuleHistory(next, globsChecked);
    }
}
