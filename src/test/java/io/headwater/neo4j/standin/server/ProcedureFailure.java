package io.headwater.neo4j.standin.server;

import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.exceptions.Status;

/** A procedure's error with any status. It uses the one constructor that every release has, and gives no GQL status. */
final class ProcedureFailure extends ProcedureException {
    private static final long serialVersionUID = 1L;

    ProcedureFailure(Status status, String format, Object... arguments) {
        super(null, status, format, arguments);
    }
}
