package io.headwater.model;

/** A collection, a container or a Neo4j selection. */
public record Table(String database, String name) {
    /** The former name of a table that was moved from another database, which a feed may not tell. */
    public static final Table UNKNOWN = new Table("", "");

    /** The name that settings match. */
    public String qualifiedName() {
        return database + "." + name;
    }

    /** For logs and errors, where a name must not start a line of its own. */
    @Override
    public String toString() {
        return equals(UNKNOWN) ? "of another database" : qualifiedName().replaceAll("\\p{Cntrl}", "?");
    }
}
