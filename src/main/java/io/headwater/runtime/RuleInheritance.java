package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.RuleHistory;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.FieldRules;
import io.headwater.record.filter.TableFilters;
import io.headwater.spi.Event;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes a table's field rules follow its rows through renames and restarts. Only the split that owns a table changes
 * that table's filter, since the others are at other places in the feed.
 */
public record RuleInheritance(TableFilters filters) {
    public RuleInheritance(HeadwaterConfig settings) {
        this(new RecordConfig(settings).filters());
    }

    /** For a split that has no offset. */
    public RuleHistory initial() {
        FieldRules rules = filters.rules();
        return new RuleHistory(
                RuleHistory.NONE.formerNames(),
                Stream.concat(rules.include().stream(), rules.keys().stream())
                        .anyMatch(rule -> rule.table() != null && rule.table().canBeAmbiguous()));
    }

    /**
     * Restores the filters of a split's tables, and stops where they could send what an earlier run hid.
     *
     * @param tables the split's tables that exist now
     */
    public RuleHistory resume(RuleHistory stored, Predicate<Table> owned, List<Table> tables) {
        stored.formerNames().forEach((table, names) -> {
            if (owned.test(table)) {
                filters.inherit(table, names);
            }
        });
        for (Table table : tables) {
            requireKnownOrigin(table, stored);
            if (!stored.globsChecked()) {
                TableFilters.requireUnambiguous(table, filters.rules().include(), RecordConfig.FIELDS_INCLUDE);
                TableFilters.requireUnambiguous(table, filters.rules().keys(), RecordConfig.KEY_FIELDS);
            }
        }
        return new RuleHistory(stored.formerNames(), initial().globsChecked());
    }

    /** A rename during a gap is never seen. It shows only as a rule that matches no table. */
    public void checkAfterGap(RuleHistory history, List<Table> tables) {
        for (FieldRule rule : filters.rules().ofSomeTables().toList()) {
            if (tables.stream()
                    .flatMap(table -> Stream.concat(Stream.of(table), history.formerNamesOf(table).stream()))
                    .noneMatch(rule::appliesTo)) {
                throw SourceException.fatal("The position is lost, and the field rule " + rule.label()
                        + " matches no table. If its table was renamed in the gap, a new snapshot would send what the"
                        + " rule hides. Give the entry the table's present name, or remove it.");
            }
        }
    }

    /**
     * For an event that has been read but not yet sent, so that a sample of the new name is filtered too. This only ever
     * hides more.
     */
    public RuleHistory anticipate(Event event, RuleHistory before) {
        RuleHistory history = before;
        if (event instanceof Event.Rename rename) {
            history = history.adding(
                    rename.to(),
                    Stream.concat(before.formerNamesOf(rename.from()).stream(), Stream.of(rename.from()))
                            .filter(name -> filters.rules().hideMore(name, rename.to()))
                            .toList());
            if (rename.arrives()) {
                filters.inherit(rename.to(), history.formerNamesOf(rename.to()));
            }
            return rename.leaves() ? history.without(rename.from()) : history;
        }
        return event instanceof Event.Drop drop ? history.without(drop.table()) : history;
    }

    /** For an event that is being queued. Throws if the rules cannot follow it. */
    public RuleHistory after(Event event, RuleHistory before) {
        RuleHistory history = anticipate(event, before);
        if (event instanceof Event.Rename rename && rename.arrives()) {
            requireKnownOrigin(rename.to(), history);
        }
        return history;
    }

    /**
     * For an event whose turn has come: all earlier rows have become records. Applying it twice, as after a crash
     * within it, changes nothing.
     */
    public RuleHistory apply(Event event, RuleHistory before) {
        // An earlier drop may have undone what was anticipated.
        RuleHistory history = after(event, before);
        if (event instanceof Event.Drop drop) {
            filters.disinherit(drop.table());
        } else if (event instanceof Event.Rename rename && rename.leaves()) {
            filters.disinherit(rename.from());
        }
        return history;
    }

    /** A sentence for the notice of a rename, or nothing. */
    public String describe(Table table) {
        List<Table> names = filters.formerNames(table);
        return names.isEmpty() ? "" : " The field rules of " + names + " apply to it too.";
    }

    private void requireKnownOrigin(Table table, RuleHistory history) {
        FieldRules rules = filters.rules();
        if (history.formerNamesOf(table).contains(Table.UNKNOWN)
                && rules.hideMore(Table.UNKNOWN, table)
                && rules.ofSomeTables()
                        .noneMatch(rule -> rule.table() != null && rule.table().namesExactly(table))) {
            throw SourceException.fatal("Table " + table + " was moved here from another database, and the feed does"
                    + " not say which table it was, so that table's field rules cannot follow it. Name " + table
                    + " in fields.exclude, fields.mask or fields.include. To send all its fields, add " + table
                    + ":* to fields.include.");
        }
    }
}
