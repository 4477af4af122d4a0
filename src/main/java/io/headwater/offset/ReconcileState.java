package io.headwater.offset;

import io.headwater.model.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a split has still to reconcile. The work itself is derived from the topics, so this is all that a restart needs.
 * Immutable.
 *
 * @param comparedMillis when the tables were last compared or first read
 */
public record ReconcileState(Map<Table, Request> pending, long comparedMillis, WrittenTables written) {
    /** For an offset that says nothing of reconciliation. */
    public static final ReconcileState UNKNOWN = new ReconcileState(Map.of(), 0, WrittenTables.UNKNOWN);

    /** Offsets store these names. */
    public enum Method {
        /** Deletes the rows that were sent before the request. The table's snapshot, if it has one, waits for that. */
        CLEAR,
        /** After the table's snapshot, deletes the rows that were not sent again since the request. */
        SWEEP,
        /** Scans the table, sends the rows that differ from the topic's, and deletes those that it did not find. */
        COMPARE
    }

    /**
     * The table's records carry {@code mark}, a random number, until the request is met.
     *
     * @param millis when it was made
     */
    public record Request(Method method, int mark, long millis) {
        public static Request of(Method method) {
            return new Request(
                    method, ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE), System.currentTimeMillis());
        }
    }

    public static ReconcileState initial(long nowMillis) {
        return new ReconcileState(Map.of(), nowMillis, WrittenTables.NONE);
    }

    /** The mark for a table's records, or zero. */
    public int markOf(Table table) {
        Request request = pending.isEmpty() ? null : pending.get(table);
        return request == null ? 0 : request.mark();
    }

    public @Nullable Method methodOf(Table table) {
        Request request = pending.get(table);
        return request == null ? null : request.method();
    }

    /** Replaces the tables' requests, but a clear that is still pending stays one. */
    public ReconcileState requesting(Iterable<Table> tables, Request request) {
        Map<Table, Request> next = new LinkedHashMap<>(pending);
        for (Table table : tables) {
            next.put(
                    table,
                    methodOf(table) == Method.CLEAR
                            ? new Request(Method.CLEAR, request.mark(), request.millis())
                            : request);
        }
        return new ReconcileState(next, comparedMillis, written);
    }

    public ReconcileState without(Table table) {
        Map<Table, Request> next = new LinkedHashMap<>(pending);
        return next.remove(table) == null ? this : new ReconcileState(next, comparedMillis, written);
    }

    public ReconcileState retaining(BiPredicate<Table, Method> kept) {
        Map<Table, Request> next = new LinkedHashMap<>(pending);
        next.entrySet()
                .removeIf(request ->
                        !kept.test(request.getKey(), request.getValue().method()));
        return new ReconcileState(next, comparedMillis, written);
    }

    public ReconcileState comparedAt(long millis) {
        return new ReconcileState(pending, millis, written);
    }

    public ReconcileState withWritten(Collection<Table> tables) {
        return written.equals(WrittenTables.UNKNOWN) ? this : with(written.withAll(tables));
    }

    public ReconcileState with(WrittenTables next) {
        return new ReconcileState(pending, comparedMillis, next);
    }
}
