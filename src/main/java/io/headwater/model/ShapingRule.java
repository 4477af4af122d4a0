package io.headwater.model;

/**
 * One entry of a setting that decides which records a table has, or what is in them. An entry that is edited counts as
 * one that was removed and one that was added.
 *
 * @param tables globs as in a field rule, or empty for every table
 * @param meaning the same text for every spelling of the entry, in every release. Only its hash is stored
 * @param whenAdded what a topic needs if it was written without this entry
 * @param whenRemoved what a topic needs if it was written under this entry, which is now gone
 */
public record ShapingRule(
        String setting, String tables, String meaning, TopicRepair whenAdded, TopicRepair whenRemoved) {

    /** An entry that changes what is in rows, but not which rows there are. */
    public static ShapingRule ofFields(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.SNAPSHOT, TopicRepair.SNAPSHOT);
    }

    /** A condition that a row must meet to be in its table. */
    public static ShapingRule ofRows(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.SWEEP, TopicRepair.SNAPSHOT);
    }

    /** An entry that keeps changes from a topic, which falls behind its table meanwhile. */
    public static ShapingRule ofChanges(String setting, String tables, String meaning, boolean withholdsDeletes) {
        return new ShapingRule(
                setting,
                tables,
                meaning,
                TopicRepair.NONE,
                withholdsDeletes ? TopicRepair.SWEEP : TopicRepair.SNAPSHOT);
    }

    /** An entry that decides the keys. The order of these counts too. */
    public static ShapingRule ofKeys(String setting, String tables, String meaning) {
        return new ShapingRule(setting, tables, meaning, TopicRepair.CLEAR, TopicRepair.CLEAR);
    }
}
