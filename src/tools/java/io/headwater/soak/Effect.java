package io.headwater.soak;

/** What a fault allows a connector to do, or demands of it, until the next check. */
enum Effect {
    /** It must send every row, and may snapshot each once. */
    SNAPSHOT,
    /** It may delete rows that the table still has, and then send them again. */
    CLEAR,
    /** Its feed owes nothing until it has a new position. */
    GAP
}
