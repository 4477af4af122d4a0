package io.headwater.record.schema;

import io.headwater.model.value.Hash;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Gives out names, each once. A stored schema holds no names, so these rules never change. */
final class ColumnNames {
    /** PostgreSQL's limit, the lowest of the common databases. Names are ASCII. */
    private static final int LONGEST_IN_SQL = 63;
    /** Every table in PostgreSQL has these. */
    private static final List<String> SYSTEM_COLUMNS = List.of("cmax", "cmin", "ctid", "tableoid", "xmax", "xmin");

    private final Set<String> taken = new HashSet<>(Set.of(StructNode.REST));
    private final boolean forSql;

    /** @param forSql whether names must be short, and differ in more than letter case */
    ColumnNames(boolean forSql, List<String> reserved) {
        this.forSql = forSql;
        taken.addAll(reserved);
        if (forSql) {
            taken.addAll(SYSTEM_COLUMNS);
        }
    }

    /** @param suffix tells a sibling from its key's own field */
    String claim(String stem, String suffix) {
        String name = fitted(stem, suffix);
        for (int n = 2; !taken.add(forSql ? name.toLowerCase(Locale.ROOT) : name); n++) {
            name = fitted(stem, suffix + "__" + n);
        }
        return name;
    }

    private String fitted(String stem, String suffix) {
        if (!forSql || stem.length() + suffix.length() <= LONGEST_IN_SQL) {
            return stem + suffix;
        }
        String end = "_" + HexFormat.of().toHexDigits((int) Hash.add(0, stem)) + suffix;
        return stem.substring(0, LONGEST_IN_SQL - end.length()) + end;
    }
}
