package io.headwater.model;

import java.util.ArrayList;
import java.util.List;

/**
 * A database transaction whose BEGIN has been sent, and whose END has not.
 *
 * @param tables the rows that have been sent, by table, in the order of each table's first row
 */
public record OpenTransaction(String id, long commitMillis, List<TableRows> tables) {
    /** Offsets store the names of these components. */
    public record TableRows(Table table, long rows) {}

    public long rows() {
        long total = 0;
        for (TableRows counted : tables) {
            total += counted.rows;
        }
        return total;
    }

    public TransactionOrder orderOfNextRow(Table table) {
        int index = indexOf(table);
        return new TransactionOrder(rows() + 1, index < 0 ? 1 : tables.get(index).rows + 1);
    }

    public OpenTransaction plus(Table table, int rows) {
        List<TableRows> next = new ArrayList<>(tables);
        int index = indexOf(table);
        if (index < 0) {
            next.add(new TableRows(table, rows));
        } else {
            next.set(index, new TableRows(table, tables.get(index).rows + rows));
        }
        return new OpenTransaction(id, commitMillis, next);
    }

    private int indexOf(Table table) {
        int index = tables.size() - 1;
        while (index >= 0 && !tables.get(index).table.equals(table)) {
            index--;
        }
        return index;
    }
}
