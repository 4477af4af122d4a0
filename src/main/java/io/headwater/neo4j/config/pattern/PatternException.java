package io.headwater.neo4j.config.pattern;

/** Text that is no pattern. The message says where, and what was expected there. */
public final class PatternException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int column;

    PatternException(int column, String message) {
        super(message);
        this.column = column;
    }

    /** Counted in characters, from 1. */
    public int column() {
        return column;
    }
}
