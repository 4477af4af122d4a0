package io.headwater.audit;

/** Why no comparison can be made, and the fix. */
public final class AuditException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    AuditException(String message) {
        super(message);
    }
}
