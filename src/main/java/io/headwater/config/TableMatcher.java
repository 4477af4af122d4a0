package io.headwater.config;

import io.headwater.model.Table;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The tables that a setting names, as globs of the form {@code [<database>.]<table>}. A glob without a dot says nothing
 * about the database, so {@code s*} does not match every table of {@code shop}.
 */
public final class TableMatcher {
    private final Globs all;
    private final Globs dotted;

    private TableMatcher(Globs all) {
        this.all = all;
        this.dotted = Globs.parse(
                all.items().stream().filter(glob -> glob.contains(".")).collect(Collectors.joining(",")));
    }

    public static TableMatcher parse(String globs) {
        return new TableMatcher(Globs.parse(globs));
    }

    /**
     * Validates a list that chooses among several databases, and so is matched against qualified names alone. A glob
     * without a dot is taken only where that gives the same answer as the table's own name.
     */
    public static void requireDatabase(String globs) {
        for (String glob : Globs.parse(globs).items()) {
            if (!glob.contains(".") && !isSuffix(glob)) {
                throw new IllegalArgumentException("Each entry is database.collection. Write " + glob
                        + ".* for a database, or *." + glob + " for a collection.");
            }
        }
    }

    private static boolean isSuffix(String glob) {
        return glob.matches("\\*+[^*?]*");
    }

    /** A table's own name may have dots, so a glob with one is tried against both names. */
    public boolean matches(Table table) {
        return all.matches(table.name()) || dotted.matches(table.qualifiedName());
    }

    /** Whether a glob without a dot matches this table only if its database counts as part of the name. */
    public boolean isAmbiguousFor(Table table) {
        return !matches(table) && all.matches(table.qualifiedName());
    }

    /** Whether {@link #isAmbiguousFor} can hold for any table. */
    public boolean canBeAmbiguous() {
        return globs().stream().anyMatch(glob -> glob.matches("[^.]*[*?][^.]*") && !isSuffix(glob));
    }

    /** Whether the table is spelt out, without wildcards. */
    public boolean namesExactly(Table table) {
        return globs().contains(table.name()) || globs().contains(table.qualifiedName());
    }

    public List<String> globs() {
        return all.items();
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    @Override
    public String toString() {
        return all.toString();
    }
}
