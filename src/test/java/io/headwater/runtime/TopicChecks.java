package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.offset.ReconcileState;
import io.headwater.runtime.SentRecord.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;

/**
 * The promises, as checks of the rows that a simulated run has left in Kafka.
 *
 * @param tables the letters of those that are captured in the end
 */
record TopicChecks(Model model, List<SentRecord> rows, String tables) {
    void checkAll() {
        Scenario scenario = model.scenario;
        replayEqualsTheDatabase();
        noRowFollowsANewerChange();
        noOtherWritersRowIsTouched();
        if (!scenario.resetsOffsets()) {
            schemasOnlyGrow();
        }
        if (scenario.exactlyOnce()) {
            repairsAreNeeded();
        }
        if (scenario.exactlyOnce() && scenario.plain()) {
            eachRecordComesOnce();
        }
    }

    private void replayEqualsTheDatabase() {
        Map<Row, Map<String, Long>> replayed = new HashMap<>();
        for (SentRecord sent : rows) {
            if (sent.op().equals("t")) {
                replayed.keySet().removeIf(row -> row.table().equals(sent.table()));
            } else if (sent.op().equals("d") || sent.value() == null) {
                replayed.remove(sent.row());
            } else if (sent.after() == null) {
                replayed.merge(sent.row(), ((Model.Patch) model.log.get(sent.lsn() - 1)).fields(), Model::patched);
            } else {
                replayed.put(sent.row(), usualFields(sent.after()::getInt64));
            }
        }
        replayed.keySet().removeIf(row -> !tables.contains(row.table().name()));
        assertThat(replayed).isEqualTo(expected());
    }

    /** Compaction goes by partition, and a reader takes the partitions in any order. */
    boolean eachPartitionEndsInThePresentRows() {
        Map<Row, Map<String, Long>> expected = expected();
        Map<List<Object>, SentRecord> latest = new HashMap<>();
        rows.forEach(sent -> latest.put(List.of(sent.partition(), sent.row()), sent));
        return latest.values().stream()
                .filter(sent -> tables.contains(sent.table().name()))
                .allMatch(sent -> sent.after() == null
                        ? !expected.containsKey(sent.row())
                        : usualFields(sent.after()::getInt64).equals(expected.get(sent.row())));
    }

    /** Compaction removes a key only after a tombstone on the key's own partition. */
    void noPartitionKeepsAStaleKey() {
        Map<List<Object>, SentRecord> latest = new HashMap<>();
        rows.forEach(sent -> latest.put(List.of(sent.partition(), sent.row()), sent));
        assertThat(latest.values().stream()
                        .filter(sent -> sent.value() != null
                                && tables.contains(sent.table().name()))
                        .map(SentRecord::row)
                        .collect(Collectors.toSet()))
                .as("the keys that compaction keeps")
                .isEqualTo(expected().keySet());
    }

    private Map<Row, Map<String, Long>> expected() {
        Map<Row, Map<String, Long>> expected = new HashMap<>();
        model.present()
                .forEach((key, row) -> expected.put(
                        new Row(key.table(), model.identity(key, model.log.size())), usualFields(row::get)));
        expected.keySet().removeIf(row -> !tables.contains(row.table().name()));
        return expected;
    }

    /** An at-least-once worker goes back in time after a crash, so there this holds within each run. */
    private void noRowFollowsANewerChange() {
        Map<List<Object>, Integer> newest = new HashMap<>();
        for (SentRecord sent : rows) {
            if (!Set.of("t", SentRecord.TOMBSTONE).contains(sent.op()) && !sent.deletesAStaleRow()) {
                List<Object> key = List.of(sent.row(), model.scenario.exactlyOnce() ? 0 : sent.run());
                if (sent.isScanned()) {
                    assertThat(sent.lsn()).as("the row of %s", key).isGreaterThanOrEqualTo(newest.getOrDefault(key, 0));
                } else {
                    newest.put(key, sent.lsn());
                }
            }
        }
    }

    private void noOtherWritersRowIsTouched() {
        assertThat(rows)
                .noneMatch(sent -> !sent.op().equals("t") && sent.row().key().id() >= Model.KEYS);
    }

    /** A row that existed all along is not deleted, and a comparison does not repeat a row on its partition. */
    private void repairsAreNeeded() {
        Map<Row, SentRecord> latest = new HashMap<>();
        Map<List<Object>, SentRecord> byPartition = new HashMap<>();
        for (SentRecord sent : rows) {
            SentRecord previous = latest.put(sent.row(), sent);
            SentRecord replaced = byPartition.put(List.of(sent.partition(), sent.row()), sent);
            if (sent.isScanned() && sent.record().kafkaPartition() != null) {
                // Only a digest tells a comparison that the record there is right.
                previous = replaced != null && replaced.hasDigest() ? replaced : null;
            }
            if (previous == null || previous.after() == null) {
                continue;
            }
            if (sent.deletesAStaleRow() && !isSentAgainAfterAClear(previous, sent)) {
                assertThat(model.wasGone(sent.row().key(), previous.lsn(), sent.logSize()))
                        .as("whether %s was gone when record %s deleted it", sent.row(), sent.number())
                        .isTrue();
            }
            if (sent.isScanned() && !sent.op().equals("r")) {
                assertThat(sent.after().getInt64("version"))
                        .as("the version of %s that record %s repairs", sent.row(), sent.number())
                        .isNotEqualTo(previous.after().getInt64("version"));
            }
        }
    }

    /** A new snapshot that is asked for during a clear makes that begin again, and then sends all rows. */
    private static boolean isSentAgainAfterAClear(SentRecord row, SentRecord delete) {
        return Stream.of(row.request(), delete.request())
                        .allMatch(request -> request != null && request.method() == ReconcileState.Method.CLEAR)
                && !row.request().equals(delete.request());
    }

    /** Across crashes too, on either kind of worker. */
    private void schemasOnlyGrow() {
        Map<String, Map<String, Schema.Type>> latest = new HashMap<>();
        for (SentRecord sent : rows) {
            if (sent.value() != null) {
                Map<String, Schema.Type> types = new HashMap<>();
                sent.value()
                        .schema()
                        .field("after")
                        .schema()
                        .fields()
                        .forEach(field -> types.put(field.name(), field.schema().type()));
                Map<String, Schema.Type> former = latest.put(sent.record().topic(), types);
                if (former != null && !types.entrySet().containsAll(former.entrySet())) {
                    throw new AssertionError("The schema " + former + " became " + types);
                }
            }
        }
    }

    private void eachRecordComesOnce() {
        rows.stream().collect(Collectors.groupingBy(SentRecord::row)).forEach((row, records) -> {
            assertThat(records.stream().filter(SentRecord::isScanned))
                    .as("rows of %s", row)
                    .hasSizeLessThan(2);
            List<SentRecord> changes =
                    records.stream().filter(sent -> !sent.isScanned()).toList();
            if (!changes.isEmpty()) {
                assertThat(changes.stream().map(sent -> sent.value() == null ? sent.op() : sent.op() + sent.lsn()))
                        .as("changes of %s", row)
                        .isEqualTo(history(row.key(), changes.get(0).lsn()));
            }
        });
    }

    private List<String> history(Model.Key key, int first) {
        List<String> history = new ArrayList<>();
        for (int lsn = first; lsn <= model.log.size(); lsn++) {
            Map<String, Long> before = model.states.get(lsn - 1).get(key);
            Map<String, Long> after = model.states.get(lsn).get(key);
            if (!Objects.equals(before, after)) {
                history.addAll(
                        after == null
                                ? List.of("d" + lsn, SentRecord.TOMBSTONE)
                                : List.of((before == null ? "c" : "u") + lsn));
            }
        }
        return history;
    }

    private static Map<String, Long> usualFields(Function<String, Long> row) {
        return Stream.of("version", "x", "y").collect(Collectors.toMap(name -> name, row));
    }
}
