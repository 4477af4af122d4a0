package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.record.transaction.TransactionHeaders;
import io.headwater.rig.LocalTask;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;

/** What {@code record.transactions} promises, as checks of all that a simulated run has left in Kafka. */
record TransactionChecks(Model model, List<SentRecord> written) {
    /** A transaction as a consumer counts it. */
    private record Seen(String id, Map<String, Long> rows) {}

    void checkAll() {
        Scenario scenario = model.scenario;
        // Otherwise a transaction can be cut short by a lost position, or change with the settings.
        if (model.transactions == Model.Transactions.WHOLE || (scenario.exactlyOnce() && scenario.plain())) {
            rowsLieBetweenBeginAndEndInTheirOrder();
        }
        if (scenario.plain() && !scenario.divides()) {
            eachEndCountsTheWholeTransaction();
        }
    }

    private void rowsLieBetweenBeginAndEndInTheirOrder() {
        Map<Object, Seen> openBySplit = new HashMap<>();
        Set<List<Object>> begun = new HashSet<>();
        for (SentRecord sent : written) {
            Object split = sent.record().sourcePartition();
            if (sent.isBeginOrEnd() && sent.value().getString("status").equals("BEGIN")) {
                String id = sent.value().getString("id");
                assertThat(openBySplit.put(split, new Seen(id, new HashMap<>())))
                        .isNull();
                // A table that is newly included can have changes in the rest of the last transaction.
                assertThat(begun.add(List.of(split, id)) || !model.scenario.plain())
                        .as("whether %s begins once", id)
                        .isTrue();
            } else if (sent.isBeginOrEnd()) {
                assertThat(openBySplit.remove(split)).isEqualTo(ended(sent));
            } else if (LocalTask.isRow(sent.record()) && sent.value() != null) {
                checkOrder(sent, openBySplit.get(split));
            }
            if (sent.record().isCommitPoint()) {
                assertThat(openBySplit).as("open at a commit").isEmpty();
            }
        }
        assertThat(openBySplit).as("open when the feed is idle").isEmpty();
    }

    private static void checkOrder(SentRecord row, Seen open) {
        String id = row.value().getStruct("source").getString("tx_id");
        assertThat(header(row, TransactionHeaders.ID)).isEqualTo(id);
        if (id != null) {
            assertThat(open.id).isEqualTo(id);
            long inTable = open.rows.merge(row.table().qualifiedName(), 1L, Long::sum);
            assertThat(header(row, TransactionHeaders.TABLE_ORDER)).isEqualTo(Long.toString(inTable));
            assertThat(header(row, TransactionHeaders.TOTAL_ORDER)).isEqualTo(Long.toString(sum(open.rows)));
        }
    }

    /** On either kind of worker. */
    private void eachEndCountsTheWholeTransaction() {
        Map<String, Map<String, Long>> expected = new HashMap<>();
        model.transactionOf.forEach((lsn, first) -> {
            Model.Entry entry = model.log.get(lsn - 1);
            Model.Key key = entry instanceof Model.Put put
                    ? put.key()
                    : entry instanceof Model.Patch patch
                            ? patch.key()
                            : entry instanceof Model.Move move ? move.to() : ((Model.Remove) entry).key();
            expected.computeIfAbsent(first.toString(), id -> new HashMap<>())
                    .merge(key.table().qualifiedName(), entry instanceof Model.Move ? 2L : 1L, Long::sum);
        });
        written.stream()
                .filter(sent ->
                        sent.isBeginOrEnd() && sent.value().getString("status").equals("END"))
                .map(TransactionChecks::ended)
                .forEach(end ->
                        assertThat(end.rows).as("the counts of %s", end.id).isEqualTo(expected.get(end.id)));
    }

    private static Seen ended(SentRecord end) {
        Map<String, Long> rows = end.value().<Struct>getArray("data_collections").stream()
                .collect(Collectors.toMap(
                        table -> table.getString("data_collection"), table -> table.getInt64("event_count")));
        assertThat(end.value().getInt64("event_count")).isEqualTo(sum(rows));
        return new Seen(end.value().getString("id"), rows);
    }

    private static long sum(Map<String, Long> rows) {
        return rows.values().stream().mapToLong(Long::longValue).sum();
    }

    private static Object header(SentRecord sent, String name) {
        Header header = sent.record().headers().lastWithName(name);
        return header == null ? null : header.value();
    }
}
