package io.headwater.model;

/** What makes a table's topic right again after a change of settings, from least to most. Offsets store these names. */
public enum TopicRepair {
    NONE,
    /** Rows are missing or outdated, and none has to be deleted. */
    SNAPSHOT,
    /** The topic may hold rows that the table no longer has, so they are deleted after a snapshot. */
    SWEEP,
    /** The rows get other keys, so the old ones are deleted before a snapshot. */
    CLEAR
}
