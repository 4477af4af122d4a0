package io.headwater.record.filter;

import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The entries that decide which fields a table sends.
 *
 * @param ownFields the top-level fields that identify a row, such as {@code _id}
 */
public record FieldRules(
        List<FieldRule> include,
        List<FieldRule> exclude,
        List<FieldRule> masks,
        List<FieldRule> keys,
        List<String> ownFields,
        String secret) {

    /** A table's filter hides all that the rules hide under its present name or under any former one. */
    FieldFilter filter(Table table, Collection<Table> formerNames) {
        List<Table> names =
                Stream.concat(Stream.of(table), formerNames.stream()).toList();
        List<List<String>> kept = new ArrayList<>(paths(FieldRule.of(table, keys)));
        ownFields.forEach(name -> kept.add(List.of(name)));
        List<FieldRule> included = names.stream()
                .map(name -> paths(FieldRule.of(name, include)))
                .filter(paths -> !paths.isEmpty())
                .reduce(FieldRules::intersection)
                // Lists with nothing in common still restrict the row, to what is always kept.
                .map(paths -> Stream.concat(paths.stream(), kept.stream())
                        .map(path -> new FieldRule(null, path, ""))
                        .toList())
                .orElse(List.of());
        return new FieldFilter(included, kept, hiding(names, exclude), hiding(names, masks), secret);
    }

    /** The exclusions and masks that name no table, for a row that belongs to none. */
    public FieldFilter ofEveryTable() {
        UnaryOperator<List<FieldRule>> general =
                rules -> rules.stream().filter(rule -> rule.table() == null).toList();
        return new FieldFilter(List.of(), List.of(), general.apply(exclude), general.apply(masks), secret);
    }

    /** Whether the rules hide something under the first name that they would send under the second. */
    public boolean hideMore(Table former, Table present) {
        if (former.equals(Table.UNKNOWN)) {
            return ofSomeTables().anyMatch(rule -> !rule.appliesTo(present));
        }
        List<List<String>> included = paths(FieldRule.of(former, include));
        List<List<String>> nowIncluded = paths(FieldRule.of(present, include));
        return (!included.isEmpty() && (nowIncluded.isEmpty() || !included.containsAll(nowIncluded)))
                || !effects(present).containsAll(effects(former));
    }

    /** The entries of the three settings that hide fields, where they name tables. */
    public Stream<FieldRule> ofSomeTables() {
        return Stream.of(include, exclude, masks).flatMap(List::stream).filter(rule -> rule.table() != null);
    }

    private Set<FieldRule> effects(Table table) {
        return Stream.of(exclude, masks)
                .flatMap(rules -> hiding(List.of(table), rules).stream())
                .map(rule -> new FieldRule(null, rule.path(), rule.action()))
                .collect(Collectors.toSet());
    }

    /** {@code customer._id}, meant for orders, must not stop a table that is called customer. */
    private List<FieldRule> hiding(List<Table> names, List<FieldRule> rules) {
        return names.stream()
                .flatMap(name -> FieldRule.ofEitherReading(name, rules).stream())
                .filter(rule ->
                        rules.contains(rule) || !ownFields.contains(rule.path().get(0)))
                .distinct()
                .toList();
    }

    private static List<List<String>> paths(List<FieldRule> rules) {
        return rules.stream().map(FieldRule::path).toList();
    }

    private static List<List<String>> intersection(List<List<String>> some, List<List<String>> others) {
        return some.stream()
                .flatMap(one -> others.stream().map(other -> overlap(one, other)))
                .filter(path -> !path.isEmpty())
                .distinct()
                .toList();
    }

    /** The path that lies at or beneath both, or an empty one. */
    private static List<String> overlap(List<String> one, List<String> other) {
        List<String> both = new ArrayList<>();
        for (int i = 0; i < Math.max(one.size(), other.size()); i++) {
            String first = i < one.size() ? one.get(i) : FieldRule.ANY;
            String second = i < other.size() ? other.get(i) : FieldRule.ANY;
            if (!first.equals(second) && !first.equals(FieldRule.ANY) && !second.equals(FieldRule.ANY)) {
                return List.of();
            }
            both.add(first.equals(FieldRule.ANY) ? second : first);
        }
        return both;
    }
}
