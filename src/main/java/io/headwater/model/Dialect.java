package io.headwater.model;

import java.util.List;

/**
 * What records need to know of a database.
 *
 * @param connector the value of {@code source.connector}
 * @param keyFields the key Struct's fields, all optional strings, in the order of {@link Identity#parts}
 * @param ownFields the top-level fields that every row and every {@link Change#identityFields} has, such as
 *     {@code _id}: {@code fields.include} keeps them unasked, and no rule may hide them
 * @param sourceFields what {@code source} has beyond the shared fields, in the order of {@link Origin#extras}
 * @param numbersAreDoubles whether a numeric field is float64 even if its sample holds only integers
 */
public record Dialect(
        String connector,
        List<String> keyFields,
        List<String> ownFields,
        List<SourceField> sourceFields,
        boolean numbersAreDoubles) {
    /** Which of {@link #keyFields} is the row's id: the one named {@code id}, or else the first. */
    public int idPart() {
        return Math.max(0, keyFields.indexOf("id"));
    }

    public record SourceField(String name, Type type) {}

    public enum Type {
        /** A String. */
        TEXT,
        /** A Long. */
        INTEGER,
        /** A Boolean. */
        BOOLEAN,
        /** A Value: nested in a json record, JSON text in a typed one. */
        JSON
    }
}
