package io.headwater.record.config;

import io.headwater.config.ConfigProblem;
import io.headwater.model.Table;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.FieldRules;
import io.headwater.record.filter.TableFilters;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks the record settings against the fields that identify a table's rows.
 *
 * @param partitionKey the paths of the table's shard key or partition key, which are part of every record's key
 */
public record KeyCheck(RecordConfig records, Table table, List<List<String>> partitionKey) {
    /** A problem for each setting that hides a part of the partition key, which the database calls {@code term}. */
    public List<ConfigProblem> hiddenFields(String term) {
        FieldRules all = records.filters().rules();
        List<FieldRule> none = List.of();
        return Stream.of(
                        hiddenBy(RecordConfig.FIELDS_INCLUDE, all.include(), none, none, term),
                        hiddenBy(RecordConfig.FIELDS_EXCLUDE, none, all.exclude(), none, term),
                        hiddenBy(RecordConfig.FIELDS_MASK, none, none, all.masks(), term))
                .flatMap(problems -> problems)
                .toList();
    }

    /** Whether {@code key.fields} names a field outside the id and the partition key. Only an old state has those. */
    public boolean needsOldState(Predicate<List<String>> isId) {
        return records.keyFields(table).stream().anyMatch(path -> !isId.test(path) && !partitionKey.contains(path));
    }

    private Stream<ConfigProblem> hiddenBy(
            String setting, List<FieldRule> include, List<FieldRule> exclude, List<FieldRule> masks, String term) {
        FieldRules all = records.filters().rules();
        TableFilters alone =
                new TableFilters(new FieldRules(include, exclude, masks, all.keys(), all.ownFields(), all.secret()));
        return partitionKey.stream()
                .filter(path -> alone.of(table).hides(path))
                .map(path -> new ConfigProblem(
                        setting,
                        "This hides " + String.join(".", path) + ". The " + term + " of " + table
                                + " is part of every record's key, so it cannot be hidden. Let that field through."));
    }
}
