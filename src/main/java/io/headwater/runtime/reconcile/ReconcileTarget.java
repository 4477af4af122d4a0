package io.headwater.runtime.reconcile;

import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;

/** One split's share of a table, and the request for which it is being reconciled. */
record ReconcileTarget(ReconciledSplit split, Table table, ReconcileState.Request request) {
    /** False once the split has ended, or something such as a drop has replaced the request. On the poll thread. */
    boolean isCurrent() {
        return !split.ended && request.equals(split.state().pending().get(table));
    }

    boolean isComparison() {
        return request.method() == ReconcileState.Method.COMPARE;
    }
}
