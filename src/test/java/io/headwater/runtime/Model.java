package io.headwater.runtime;

import io.headwater.model.Operation;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A database in memory that keeps every state it has had, so that a read can come from a member that lags. */
final class Model {
    static final List<Table> TABLES = List.of(new Table("db", "a"), new Table("db", "b"), new Table("db", "c"));
    static final int KEYS = 8;

    /** Begins the names of fields that no sample has. Their odd values are text, and their even ones numbers. */
    static final String RARE = "rare";

    record Key(Table table, int id) {}

    /** What one entry of the log did. {@code fields} is the whole row, but for a patch. */
    sealed interface Entry {}

    record Put(Key key, Operation operation, Map<String, Long> fields) implements Entry {}

    record Patch(Key key, Map<String, Long> fields) implements Entry {}

    record Remove(Key key) implements Entry {}

    record Move(Key from, Key to, Map<String, Long> fields) implements Entry {}

    record Drop(Table table) implements Entry {}

    record Rename(Table from, Table to) implements Entry {}

    /** A dropped table is back, with rows that are not in the log. */
    record Restore(Table table) implements Entry {}

    /** The table's rows have other identities from here on. */
    record Rekey(Table table) implements Entry {}

    /** Rows have changed in ways that the log does not tell. */
    record Gap(Table table) implements Entry {}

    /** What a feed tells of the log. */
    enum Reports {
        ALL,
        NO_DELETES,
        NOTHING
    }

    /** What consumers are to see of transactions. */
    enum Transactions {
        NONE,
        COUNTED,
        /** Counted, and under {@code transaction.boundary=connector}. */
        WHOLE
    }

    /** Entry n - 1 leads to state n. */
    final List<Entry> log = new ArrayList<>();

    final List<Map<Key, Map<String, Long>>> states = new ArrayList<>(List.of(Map.of()));
    /** A feed cannot go on from a position before this. */
    int oldest;

    /** For each write that was part of a transaction, by its state's number, that of the transaction's first write. */
    final Map<Integer, Integer> transactionOf = new HashMap<>();

    Transactions transactions = Transactions.NONE;

    final Scenario scenario;
    private final Random random;

    Model(Random random, Scenario scenario) {
        this.random = random;
        this.scenario = scenario;
    }

    /** The row's id, and after a change of keys that change's place in the log. */
    String identity(Key key, int lsn) {
        int rekey = scenario.rekeys() ? log.subList(0, lsn).lastIndexOf(new Rekey(key.table())) : -1;
        return key.id() + (rekey < 0 ? "" : "@" + rekey);
    }

    static int idOf(String identity) {
        return Integer.parseInt(identity.split("@", 2)[0]);
    }

    /** Whether a row that one state had was gone, or was replaced with its table, in any later state up to another. */
    boolean wasGone(Key key, int after, int until) {
        for (int lsn = after + 1; lsn <= until; lsn++) {
            Entry entry = log.get(lsn - 1);
            if (!states.get(lsn).containsKey(key)
                    || entry.equals(new Rekey(key.table()))
                    || (entry instanceof Rename rename && rename.to().equals(key.table()))) {
                return true;
            }
        }
        return false;
    }

    Map<Key, Map<String, Long>> present() {
        return states.get(log.size());
    }

    void writeAtRandom() {
        if (transactions == Transactions.NONE || random.nextInt(3) == 0) {
            writeOne();
            return;
        }
        int first = log.size() + 1;
        for (int left = 1 + random.nextInt(6); left > 0; left--) {
            writeOne();
            Entry entry = log.get(log.size() - 1);
            if (!(entry instanceof Put || entry instanceof Patch || entry instanceof Remove || entry instanceof Move)) {
                return;
            }
            transactionOf.put(log.size(), first);
        }
    }

    /** Whether a feed at this state has given a part of a transaction. */
    boolean isMidTransaction(int lsn) {
        return transactionOf.getOrDefault(lsn + 1, lsn + 1) <= lsn;
    }

    private void writeOne() {
        Map<Key, Map<String, Long>> next = new HashMap<>(present());
        long version = log.size() + 1L;
        Table table = TABLES.get(random.nextInt(TABLES.size()));
        Key key = new Key(table, random.nextInt(KEYS));
        Key other = new Key(table, random.nextInt(KEYS));
        Map<String, Long> whole = new HashMap<>(Map.of("version", version, "x", version, "y", version));
        if (random.nextInt(4) == 0) {
            whole.put(RARE + random.nextInt(6), version);
        }
        int dice = random.nextInt(100);
        if (!log.isEmpty() && log.get(log.size() - 1) instanceof Drop drop && random.nextInt(3) == 0) {
            random.ints(3, 0, KEYS).forEach(id -> next.put(new Key(drop.table(), id), whole));
            log.add(new Restore(drop.table()));
        } else if (scenario.restructures() && dice < 4) {
            log.add(restructure(next, table, TABLES.get(random.nextInt(TABLES.size()))));
        } else if (scenario.rekeys() && dice == 4) {
            log.add(new Rekey(table));
        } else if (scenario.rekeys() && dice == 5) {
            next.remove(key);
            next.put(other, whole);
            log.add(new Gap(table));
        } else if (!next.containsKey(key) || dice < 20) {
            log.add(new Put(key, next.put(key, whole) == null ? Operation.CREATE : Operation.UPDATE, whole));
        } else if (dice < 35) {
            next.remove(key);
            log.add(new Remove(key));
        } else if (dice < 50 && !next.containsKey(other)) {
            next.remove(key);
            next.put(other, whole);
            log.add(new Move(key, other, whole));
        } else {
            Map<String, Long> patch = Map.of("version", version, random.nextBoolean() ? "x" : "y", version);
            next.put(key, patched(next.get(key), patch));
            log.add(new Patch(key, patch));
        }
        states.add(next);
    }

    void drop(Table table) {
        Map<Key, Map<String, Long>> next = new HashMap<>(present());
        log.add(restructure(next, table, table));
        states.add(next);
    }

    private Entry restructure(Map<Key, Map<String, Long>> next, Table from, Table to) {
        next.keySet().removeIf(key -> key.table().equals(from) || key.table().equals(to));
        if (from.equals(to)) {
            return new Drop(from);
        }
        present().forEach((key, row) -> {
            if (key.table().equals(from)) {
                next.put(new Key(to, key.id()), row);
            }
        });
        return new Rename(from, to);
    }

    static Map<String, Long> patched(Map<String, Long> row, Map<String, Long> patch) {
        Map<String, Long> result = new HashMap<>(row);
        result.putAll(patch);
        return result;
    }
}
