package io.headwater.neo4j.config.pattern;

/** Text that is no pattern. The message says where, and what was expected there. */
public final class PatternException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    PatternException(String message) {
        super(message);
    }
}
