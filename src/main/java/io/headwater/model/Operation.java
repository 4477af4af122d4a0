package io.headwater.model;

/** What happened to a row. {@code READ} is a row of a snapshot. */
public enum Operation {
    READ("r"),
    CREATE("c"),
    UPDATE("u"),
    DELETE("d");

    private final String code;

    Operation(String code) {
        this.code = code;
    }

    /** The envelope's {@code op}. */
    public String code() {
        return code;
    }
}
