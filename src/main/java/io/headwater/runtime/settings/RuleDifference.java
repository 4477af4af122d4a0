package io.headwater.runtime.settings;

import io.headwater.config.TableMatcher;
import io.headwater.model.Table;
import io.headwater.model.TopicRepair;
import io.headwater.offset.SettingsFingerprint;
import io.headwater.offset.SettingsFingerprint.HashedRule;
import io.headwater.record.config.RecordConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The rules of one table under former and present settings, without the globs that chose them. */
record RuleDifference(List<HashedRule> former, List<HashedRule> present) {

    /** Picks a table's rules out of a fingerprint. It parses each glob once. */
    static final class RulesByTable {
        private final Map<String, TableMatcher> matchers = new HashMap<>();

        /** Of two entries for one path, the later holds. */
        List<HashedRule> of(SettingsFingerprint fingerprint, Table table, List<Table> formerNames) {
            Map<List<?>, HashedRule> rules = new LinkedHashMap<>();
            for (HashedRule rule : fingerprint.rules()) {
                if (appliesTo(rule, table)
                        || (RecordConfig.HIDING.contains(rule.setting())
                                && formerNames.stream().anyMatch(name -> appliesTo(rule, name)))) {
                    rules.put(
                            List.of(rule.setting(), rule.path().isEmpty() ? rule.hash() : rule.path()),
                            new HashedRule(
                                    rule.setting(),
                                    "",
                                    rule.path(),
                                    rule.hash(),
                                    rule.whenAdded(),
                                    rule.whenRemoved()));
                }
            }
            return List.copyOf(rules.values());
        }

        private boolean appliesTo(HashedRule rule, Table table) {
            return rule.tables().isEmpty()
                    || matchers.computeIfAbsent(rule.tables(), TableMatcher::parse)
                            .matches(table);
        }
    }

    /** By setting. One whose change needs no repair is left out. */
    Map<String, TopicRepair> repairs() {
        Map<String, TopicRepair> repairs = new TreeMap<>();
        onlyIn(present, former).forEach(rule -> repairs.merge(rule.setting(), rule.whenAdded(), RuleDifference::most));
        onlyIn(former, present)
                .forEach(rule -> repairs.merge(rule.setting(), afterRemovalOf(rule), RuleDifference::most));
        if (!repairs.containsValue(TopicRepair.CLEAR) && !keys(former).equals(keys(present))) {
            repairs.put(RecordConfig.KEY_FIELDS, TopicRepair.CLEAR);
        }
        repairs.values().removeIf(TopicRepair.NONE::equals);
        return repairs;
    }

    /** An alternative loses no row to a wider one. */
    private TopicRepair afterRemovalOf(HashedRule removed) {
        boolean widened = removed.whenRemoved() == TopicRepair.SWEEP
                && paths(present, removed.setting()).stream()
                        .anyMatch(conditions ->
                                !conditions.isEmpty() && removed.path().containsAll(conditions));
        return widened ? TopicRepair.SNAPSHOT : removed.whenRemoved();
    }

    /** The fields for which a setting's entry was added, edited or removed. */
    List<List<String>> changedPaths(String setting) {
        return paths(
                Stream.concat(onlyIn(former, present), onlyIn(present, former)).toList(), setting);
    }

    static List<List<String>> paths(List<HashedRule> rules, String setting) {
        return rules.stream()
                .filter(rule -> rule.setting().equals(setting))
                .map(HashedRule::path)
                .toList();
    }

    static TopicRepair most(TopicRepair one, TopicRepair other) {
        return one.compareTo(other) >= 0 ? one : other;
    }

    private static List<HashedRule> keys(List<HashedRule> rules) {
        return rules.stream()
                .filter(rule -> rule.setting().equals(RecordConfig.KEY_FIELDS))
                .toList();
    }

    private static Stream<HashedRule> onlyIn(List<HashedRule> some, List<HashedRule> others) {
        Set<HashedRule> known = new HashSet<>(others);
        return some.stream().filter(rule -> !known.contains(rule));
    }
}
