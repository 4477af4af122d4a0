package io.headwater.soak;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What was written to one table between two checks. A change is entered before it commits, and so before a topic has it.
 *
 * @param changes each with the writer's clock at that time
 * @param deletedMillis when each row was deleted, by the clock that stamps records
 * @param loaded the rows with which a fault has replaced the table
 */
record Ledger(Map<Step, Long> changes, Map<String, Long> deletedMillis, Set<String> loaded, Set<Effect> effects) {
    Ledger() {
        this(
                new ConcurrentHashMap<>(),
                new ConcurrentHashMap<>(),
                ConcurrentHashMap.newKeySet(),
                ConcurrentHashMap.newKeySet());
    }

    void write(Row row) {
        changes.put(new Step(row.name(), row.version()), row.version());
    }

    void delete(String row, long time) {
        changes.put(new Step(row, Step.DELETE), time);
        changes.put(new Step(row, Step.TOMBSTONE), time);
        deletedMillis.put(row, System.currentTimeMillis());
    }

    boolean deletes(String row) {
        return changes.containsKey(new Step(row, Step.DELETE));
    }

    boolean deletedBefore(String row, long millis) {
        return deletedMillis.getOrDefault(row, Long.MAX_VALUE) <= millis;
    }

    boolean has(Effect effect) {
        return effects.contains(effect);
    }
}
