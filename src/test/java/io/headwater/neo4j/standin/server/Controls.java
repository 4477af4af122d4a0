package io.headwater.neo4j.standin.server;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.exceptions.Status;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

/** Does for a test what an administrator, a cluster or time does to a real server. */
public class Controls {
    private static final Set<String> DENIED = ConcurrentHashMap.newKeySet();
    private static final Queue<Status> FAULTS = new ConcurrentLinkedQueue<>();
    private static final AtomicLong WORK = new AtomicLong();
    private static final AtomicLong APPLY_DELAY = new AtomicLong();
    private static final AtomicLong SKEW = new AtomicLong();
    private static final AtomicReference<String> RESTORED_AS = new AtomicReference<>("");
    private static final AtomicBoolean CATCHES_UP = new AtomicBoolean();
    private static volatile long lag;

    public record Work(long changes) {}

    @Procedure(name = "standin.work", mode = Mode.READ)
    public Stream<Work> work() {
        return Stream.of(new Work(WORK.get()));
    }

    @Procedure(name = "standin.applyLate", mode = Mode.READ)
    public void applyLate(@Name("millis") long millis) {
        APPLY_DELAY.set(millis);
    }

    @Procedure(name = "standin.skew", mode = Mode.READ)
    public void skewClock(@Name("millis") long millis) {
        SKEW.set(millis);
    }

    @Procedure(name = "standin.restoreAs", mode = Mode.READ)
    public void restoreAs(@Name("database") String database) {
        RESTORED_AS.set(database);
    }

    static void charge(long changes) {
        WORK.addAndGet(changes);
    }

    static long takeApplyDelay() {
        return APPLY_DELAY.getAndSet(0);
    }

    static long skew() {
        return SKEW.get();
    }

    static String shown(String elementId) {
        String database = RESTORED_AS.get();
        return database.isEmpty() ? elementId : elementId.replaceFirst(":.*:", ":" + database + ":");
    }

    @Procedure(name = "standin.mode", mode = Mode.READ)
    public void mode(@Name("mode") String mode) {
        Server.log.mode(mode);
    }

    @Procedure(name = "standin.prune", mode = Mode.READ)
    public void prune() throws InterruptedException {
        Server.log.pruneThrough(Server.log.settled());
    }

    @Procedure(name = "standin.retain", mode = Mode.READ)
    public void retain(@Name("millis") long millis) {
        Server.log.retain(millis);
    }

    @Procedure(name = "standin.deny", mode = Mode.READ)
    public void deny(@Name("user") String user) {
        DENIED.add(user);
    }

    @Procedure(name = "standin.lag", mode = Mode.READ)
    public void lag(@Name("transactions") long transactions) {
        setLag(transactions);
    }

    @Procedure(name = "standin.catchUp", mode = Mode.READ)
    public void catchUp() {
        CATCHES_UP.set(true);
    }

    @Procedure(name = "standin.fail", mode = Mode.READ)
    public void fail(@Name("code") String code) {
        FAULTS.add(Status.Code.all().stream()
                .filter(status -> status.code().serialize().equals(code))
                .findFirst()
                .orElseThrow());
    }

    private static void setLag(long transactions) {
        lag = transactions;
    }

    static long takeLagOfCurrent() {
        return CATCHES_UP.getAndSet(false) ? 1 : 0;
    }

    /** One transaction in three is answered as by a cluster member that is behind. */
    static long lagOf(long transaction) {
        return transaction % 3 == 0 ? lag : 0;
    }

    static void admit(String user) throws ProcedureException {
        if (DENIED.contains(user)) {
            throw new ProcedureFailure(
                    Status.Security.Forbidden, "Executing admin procedure is not allowed for user '%s'.", user);
        }
        Status fault = FAULTS.poll();
        if (fault != null) {
            throw new ProcedureFailure(fault, "%s", fault.code().description());
        }
    }
}
