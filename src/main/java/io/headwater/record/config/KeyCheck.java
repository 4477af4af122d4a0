package io.headwater.record.config;

import io.headwater.config.ConfigProblems;
import io.headwater.model.Table;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.FieldRules;
import io.headwater.record.filter.TableFilters;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Checks the record settings against the fields that identify a table's rows.
 *
 * @param partitionKey the paths of the table's shard key or partition key, which are part of every record's key
 */
public record KeyCheck(RecordConfig records, Table table, List<List<String>> partitionKey) {
    /** A problem for each setting that hides a part of the partition key, which the database calls {@code term}. */
    public void checkNotHidden(String term, ConfigProblems problems) {
        FieldRules all = records.filters().rules();
        for (String setting : RecordConfig.HIDING) {
            Function<String, List<FieldRule>> only = name -> name.equals(setting) ? records.rulesOf(name) : List.of();
            TableFilters alone = new TableFilters(new FieldRules(
                    only.apply(RecordConfig.FIELDS_INCLUDE),
                    only.apply(RecordConfig.FIELDS_EXCLUDE),
                    only.apply(RecordConfig.FIELDS_MASK),
                    all.keys(),
                    all.ownFields(),
                    all.secret()));
            for (List<String> path : partitionKey) {
                problems.addIf(
                        alone.of(table).hides(path),
                        setting,
                        "This hides " + String.join(".", path) + ". The " + term + " of " + table
                                + " is part of every record's key, so it cannot be hidden. Let that field through.");
            }
        }
    }

    /** Whether {@code key.fields} names a field outside the id and the partition key. Only an old state has those. */
    public boolean needsOldState(Predicate<List<String>> isId) {
        return records.keyFields(table).stream().anyMatch(path -> !isId.test(path) && !partitionKey.contains(path));
    }
}
