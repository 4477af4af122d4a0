package io.headwater.offset;

import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The tables that a split has sent rows of. A connector that cannot read its topics knows only from this whether a drop
 * leaves rows behind. It is in every offset, so it holds short hashes, and only so many. Immutable.
 *
 * @param complete whether no other table has sent rows
 */
public record WrittenTables(Set<Integer> hashes, boolean complete) {
    public static final WrittenTables NONE = new WrittenTables(Set.of(), true);
    public static final WrittenTables UNKNOWN = new WrittenTables(Set.of(), false);

    private static final int MAX_TABLES = 200;
    private static final String OTHERS = "*";

    public boolean contains(Table table) {
        return hashes.contains(hash(table));
    }

    public boolean mayContain(Table table) {
        return !complete || contains(table);
    }

    /** Returns this very instance if the table adds nothing. */
    public WrittenTables with(Table table) {
        if ((hashes.size() >= MAX_TABLES && !complete) || contains(table)) {
            return this;
        }
        return union(new WrittenTables(Set.of(hash(table)), true));
    }

    public WrittenTables withAll(Collection<Table> tables) {
        return union(new WrittenTables(tables.stream().map(WrittenTables::hash).collect(Collectors.toSet()), true));
    }

    public WrittenTables union(WrittenTables other) {
        Set<Integer> all = new HashSet<>(hashes);
        other.hashes.stream().takeWhile(hash -> all.size() < MAX_TABLES).forEach(all::add);
        return new WrittenTables(all, complete && other.complete && all.containsAll(other.hashes));
    }

    String text() {
        String listed =
                hashes.stream().sorted().map(HexFormat.of()::toHexDigits).collect(Collectors.joining());
        return complete ? listed : listed + OTHERS;
    }

    static WrittenTables parse(String text) {
        if (!text.matches("(?:\\p{XDigit}{8})*+\\*?")) {
            throw new IllegalArgumentException("its \"written\" is damaged");
        }
        Set<Integer> hashes = new HashSet<>();
        for (int end = 8; end <= text.length(); end += 8) {
            hashes.add(HexFormat.fromHexDigits(text, end - 8, end));
        }
        return new WrittenTables(hashes, !text.endsWith(OTHERS));
    }

    private static int hash(Table table) {
        return (int) Hash.add(Hash.add(0, table.database()), table.name());
    }
}
