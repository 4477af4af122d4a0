package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.record.config.RecordConfig;
import java.util.Collection;
import java.util.List;

/**
 * Decides what happens when a topic may hold rows that its table no longer has: they are reconciled, or the user has
 * chosen to keep them, or the task stops. A topic that is a log of changes is never reconciled.
 */
public record StaleRowPolicy(ReconcileConfig config, RecordConfig records) {
    public static final String KEEP = ReconcileConfig.ON_STALE_ROWS + "=keep";

    public StaleRowPolicy(HeadwaterConfig settings) {
        this(new ReconcileConfig(settings), new RecordConfig(settings));
    }

    public boolean reconciles(Table table) {
        return config.readsTopics() && wantsEquality(table);
    }

    /** The same for every table, also one that does not exist yet. */
    public boolean reconcilesAll() {
        return reconciles(Table.UNKNOWN)
                && records.outbox().isEmpty()
                && config.config().filteredTables().isEmpty()
                && !records.mayShareKeys();
    }

    /** Asks for a reconciliation where there can be one, in place of any that the tables were waiting for. */
    public ReconcileState request(ReconcileState state, Collection<Table> tables, Method method) {
        return request(state, tables, ReconcileState.Request.of(method));
    }

    public ReconcileState request(ReconcileState state, Collection<Table> tables, ReconcileState.Request request) {
        List<Table> reconciled = tables.stream().filter(this::reconciles).toList();
        return reconciled.isEmpty() ? state : state.requesting(reconciled, request);
    }

    /**
     * The same, after something that leaves stale rows behind. Throws if a topic would stay wrong.
     *
     * @param cause a sentence
     * @param optOut the setting by which the user can accept that
     */
    public ReconcileState require(
            ReconcileState state, Collection<Table> tables, Method method, String cause, String optOut) {
        for (Table table : config.readsTopics() ? List.<Table>of() : tables) {
            if (wantsEquality(table) && state.written().mayContain(table)) {
                throw SourceException.fatal(cause + " The topic of " + table + " would keep rows that the table no"
                        + " longer has. To have them deleted, set " + ReconcileConfig.BOOTSTRAP_SERVERS + ", which lets"
                        + " the connector read its topics. To keep them, set " + optOut + ".");
            }
        }
        return request(state, tables, method);
    }

    /** Whether the user wants this table's topic to equal it, whether or not the connector can see to that. */
    public boolean wantsEquality(Table table) {
        return !config.keepsStaleRows() && !records.isLog(table);
    }
}
