package io.headwater.model;

import java.util.List;
import java.util.Set;

/**
 * One entry of a setting that decides which records a table has, or what is in them. An entry that is edited counts as
 * one that was removed and one that was added.
 *
 * @param tables globs as in a field rule, or empty for every table
 * @param meaning the same text for every spelling of the entry, in every release. Only its hash is stored
 * @param whenAdded what a topic needs if it was written without this entry
 * @param whenRemoved what a topic needs if it was written under this entry, which is now gone
 * @param conditions of an {@link #ofAlternative alternative}, spelt as lastingly as its meaning; else empty
 */
public record ShapingRule(
        String setting,
        String tables,
        String meaning,
        TopicRepair whenAdded,
        TopicRepair whenRemoved,
        List<String> conditions) {

    /** An entry that changes what is in rows, but not which rows there are. */
    public static ShapingRule ofFields(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.SNAPSHOT, TopicRepair.SNAPSHOT, List.of());
    }

    /** A condition that a row must meet to be in its table. */
    public static ShapingRule ofRows(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.SWEEP, TopicRepair.SNAPSHOT, List.of());
    }

    /**
     * One of the ways for a row to be in its table: by meeting all of these conditions. No row leaves when it is removed
     * if the setting has another with only some of them.
     */
    public static ShapingRule ofAlternative(String setting, String tables, String meaning, List<String> conditions) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.SNAPSHOT, TopicRepair.SWEEP, conditions);
    }

    /** An entry that keeps changes from a topic, which falls behind its table meanwhile. */
    public static ShapingRule ofChanges(String setting, String tables, String meaning, boolean withholdsDeletes) {
        return new ShapingRule(
                setting,
                tables,
                meaning,
                TopicRepair.NONE,
                withholdsDeletes ? TopicRepair.SWEEP : TopicRepair.SNAPSHOT,
                List.of());
    }

    /** An entry for each operation that a setting does not send. */
    public static List<ShapingRule> ofWithheld(String setting, String tables, Set<Operation> sent) {
        return Operation.WRITES.stream()
                .filter(operation -> !sent.contains(operation))
                .map(operation -> ofChanges(setting, tables, operation.code(), operation == Operation.DELETE))
                .toList();
    }

    /** An entry that decides the keys. The order of these counts too. */
    public static ShapingRule ofKeys(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.CLEAR, TopicRepair.CLEAR, List.of());
    }
}
