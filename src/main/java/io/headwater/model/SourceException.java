package io.headwater.model;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;

/** A fault whose message names the cause and the fix, and holds no secret and no content. */
public final class SourceException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        /** May pass by itself: retried with backoff, for up to {@code retry.timeout}. */
        OUTAGE,
        /** The feed cannot go on from the stored position. The engine adds the fixes that all databases share. */
        POSITION_LOST,
        /** Stops the task until someone fixes the cause. */
        FATAL
    }

    private final Kind kind;

    private SourceException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public static SourceException outage(String message) {
        return new SourceException(Kind.OUTAGE, message);
    }

    public static SourceException positionLost(String message) {
        return new SourceException(Kind.POSITION_LOST, message);
    }

    public static SourceException fatal(String message) {
        return new SourceException(Kind.FATAL, message);
    }

    /** For an error that nobody foresaw. Its message could quote content, so only types and frames are kept, its causes' too. */
    public static SourceException unexpected(Throwable error) {
        SourceException fault = fatal("Unexpected " + error.getClass().getName()
                + ". Nothing is lost: restart the task, and report this trace if it recurs.");
        fault.setStackTrace(error.getStackTrace());
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        seen.add(error);
        Throwable last = fault;
        for (Throwable cause = error.getCause(); cause != null && seen.add(cause); cause = cause.getCause()) {
            Throwable silent = new WithoutMessage(cause);
            last.initCause(silent);
            last = silent;
        }
        return fault;
    }

    /** Stands for a cause in a trace, with its class and its frames. */
    private static final class WithoutMessage extends Exception {
        private static final long serialVersionUID = 1L;

        WithoutMessage(Throwable cause) {
            super(cause.getClass().getName());
            setStackTrace(cause.getStackTrace());
        }
    }

    /** The error itself if it is already one of these, or else what a database's {@code classify} makes of it. */
    public static SourceException of(RuntimeException error, Function<RuntimeException, SourceException> classify) {
        return error instanceof SourceException known ? known : classify.apply(error);
    }

    public Kind kind() {
        return kind;
    }
}
