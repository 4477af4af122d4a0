package io.headwater.model;

import java.util.List;

/** What happened to a row. {@code READ} is a row of a snapshot. */
public enum Operation {
    READ("r"),
    CREATE("c"),
    UPDATE("u"),
    DELETE("d");

    /** What a feed reports. */
    public static final List<Operation> WRITES = List.of(CREATE, UPDATE, DELETE);

    private final String code;

    Operation(String code) {
        this.code = code;
    }

    /** The envelope's {@code op}. */
    public String code() {
        return code;
    }
}
