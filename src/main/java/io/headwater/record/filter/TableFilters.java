package io.headwater.record.filter;

import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import io.headwater.model.Table;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Each table's filter, which changes when the table gets rows that had another name. Safe on any thread. */
public final class TableFilters {
    private final FieldRules rules;
    private final Map<Table, FieldFilter> filters = new ConcurrentHashMap<>();
    private final Map<Table, List<Table>> formerNames = new ConcurrentHashMap<>();

    public TableFilters(FieldRules rules) {
        this.rules = rules;
    }

    public FieldRules rules() {
        return rules;
    }

    /** Throws a fatal {@link SourceException} if it is unclear whether an exclusion or a mask is meant for the table. */
    public FieldFilter of(Table table) {
        FieldFilter filter = filters.get(table);
        return filter == null ? create(table) : filter;
    }

    private synchronized FieldFilter create(Table table) {
        requireUnambiguous(table, rules.exclude(), "fields.exclude");
        requireUnambiguous(table, rules.masks(), "fields.mask");
        return filters.computeIfAbsent(table, absent -> rules.filter(table, formerNames(table)));
    }

    /** From now on the table's filter also hides what the rules hide under these names. */
    public synchronized void inherit(Table table, List<Table> names) {
        List<Table> all = Stream.concat(formerNames(table).stream(), names.stream())
                .filter(name -> !name.equals(Table.UNKNOWN))
                .distinct()
                .toList();
        if (!all.isEmpty()) {
            formerNames.put(table, all);
            refresh(table);
        }
    }

    /** The rows that had other names have left the table. */
    public synchronized void disinherit(Table table) {
        if (formerNames.remove(table) != null) {
            refresh(table);
        }
    }

    /** Frees the filter of a table that is gone. */
    public void forget(Table table) {
        filters.remove(table);
    }

    public List<Table> formerNames(Table table) {
        return formerNames.getOrDefault(table, List.of());
    }

    private void refresh(Table table) {
        FieldFilter filter = filters.get(table);
        if (filter != null) {
            filter.replaceRules(rules.filter(table, formerNames(table)));
        }
    }

    /** Throws a fatal {@link SourceException} if an entry fits the table only through its database's name. */
    public static void requireUnambiguous(Table table, List<FieldRule> entries, String setting) {
        for (FieldRule rule : entries) {
            if (rule.table() != null && rule.table().isAmbiguousFor(table)) {
                String glob = requireNonNull(rule.table()).toString();
                throw SourceException.fatal("The entry " + rule.label() + " of " + setting + " fits " + table
                        + " only through the name of its database, so it is unclear whether it is meant for that"
                        + " table. Write *." + glob + " for tables with such names, or " + glob
                        + ".* for all tables of such databases.");
            }
        }
    }
}
