package io.headwater.spi.optional;

import io.headwater.model.Table;

/** For a {@code Database} whose feeds carry several tables, so that a change of settings can add tables to a feed. */
public interface TableScope {

    /**
     * The tables that these settings capture, as short text for the offset. When it changes, the engine snapshots the
     * tables that the stored scope did not {@link #covers cover}.
     */
    String scope();

    /** Whether a stored scope is the present one, as this or an earlier release spells it. */
    default boolean isScope(String stored) {
        return scope().equals(stored);
    }

    /** Whether a feed that ran under {@code scope} carried this table. */
    boolean covers(String scope, Table table);
}
