package io.headwater.neo4j.standin.server;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.neo4j.graphdb.Transaction;
import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.KernelTransaction;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

/** The three procedures of change data capture. */
public class Procedures {
    public record Id(String id) {}

    public record Row(String id, long txId, long seq, Map<String, Object> metadata, Map<String, Object> event) {}

    @Context
    public Transaction transaction;

    @Procedure(name = "db.cdc.earliest", mode = Mode.READ)
    public Stream<Id> earliest() throws ProcedureException {
        return Stream.of(new Id(Server.log.earliest().id()));
    }

    @Procedure(name = "db.cdc.current", mode = Mode.READ)
    public Stream<Id> current() throws ProcedureException, InterruptedException {
        return Stream.of(new Id(last(Controls.takeLagOfCurrent()).id()));
    }

    @Procedure(name = "db.cdc.query", mode = Mode.READ)
    public Stream<Row> query(
            @Name(value = "from", defaultValue = "") String from,
            @Name(value = "selectors", defaultValue = "[]") List<Map<String, Object>> selectors)
            throws ProcedureException, InterruptedException {
        Controls.admit(kernel().securityContext().subject().executingUser());
        Cursor last = last(0);
        Cursor start = from.isEmpty() ? last : Cursor.parse(from);
        Scan scan = new Scan(Server.log, start, Server.log.between(start, last).iterator(), Selector.anyOf(selectors));
        return StreamSupport.stream(scan, false);
    }

    private Cursor last(long behind) throws ProcedureException, InterruptedException {
        long settled = Server.log.settled() - behind;
        return Server.log.after(Math.max(0, settled - Controls.lagOf(kernel().getTransactionSequenceNumber())));
    }

    private KernelTransaction kernel() {
        return ((InternalTransaction) transaction).kernelTransaction();
    }
}
