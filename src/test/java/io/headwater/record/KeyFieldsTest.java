package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.TransactionOrder;
import io.headwater.model.value.Value;
import io.headwater.record.layout.Message;
import io.headwater.record.transaction.TransactionHeaders;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFieldsTest {
    private static final Value MDB = Documents.parse("{_id:1,symbol:'MDB'}");
    private static final Value IBM = Documents.parse("{_id:1,symbol:'IBM'}");

    @Test
    void distinctValuesGetDistinctKeysAndEqualOnesTheSame() {
        List<List<String>> classes = List.of(
                List.of("1", "1.0", "'decimal:1.00'"),
                List.of("0", "-0.0", "'decimal:-0'"),
                List.of("2.5", "'decimal:2.50'"),
                List.of("1152921504606846976", "1.152921504606846976E18"),
                List.of("1152921504606846977"),
                List.of("NaN", "'decimal:NaN'"),
                List.of("{a:[1]}", "{a:[1.0]}"),
                List.of("'1'"),
                List.of("'\"1\"'"),
                List.of("'NaN'"),
                List.of("true"),
                List.of("'true'"),
                List.of("null"),
                List.of("'null'"),
                List.of("''"),
                List.of("'12ab'"),
                List.of("'oid:12ab'"),
                List.of("'{\"$oid\":\"12ab\"}'"),
                List.of("[1]"),
                List.of("'[1]'"),
                List.of("'\\ud83c'"),
                List.of("'\\ud83d'"));
        Recorder recorder = Recorder.of("key.fields=k");
        Set<String> keys = new HashSet<>();
        for (List<String> equal : classes) {
            Set<String> same = equal.stream()
                    .map(value -> Recorder.key(recorder.create("{k:" + value + "}")))
                    .collect(Collectors.toSet());
            assertThat(same).hasSize(1);
            keys.addAll(same);
        }
        assertThat(keys).hasSameSizeAs(classes);
    }

    @Test
    void fieldsAreNamedByTheirLastStepUnlessTheyShareIt() {
        assertThat(Recorder.key(Recorder.of("key.fields=_id.symbol, a.symbol, none")
                        .create("{a:{x:1,symbol:7},_id:{symbol:'MDB'}}")))
                .isEqualTo("{\"_id_symbol\":\"MDB\",\"a_symbol\":\"7\",\"none\":null}");
    }

    @Test
    void aWildcardRuleStopsTheTaskOnlyWhereItWouldAlterAKey() {
        Recorder recorder = Recorder.of("key.fields=symbol", "fields.exclude=*.ssn");
        assertThat(Recorder.key(recorder.create(MDB))).contains("MDB");
        assertThatThrownBy(() -> recorder.create("{symbol:{ssn:'SECRET'}}"))
                .hasMessageContaining("key field symbol")
                .hasMessageNotContaining("SECRET");
    }

    @Test
    void aFieldThatTheFirstRowLacksIsReportedOnce() {
        PrintStream console = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            Recorder recorder = Recorder.of("key.fields=_id,Symbol");
            recorder.create(MDB);
            recorder.create(IBM);
        } finally {
            System.setErr(console);
        }
        assertThat(log.toString(UTF_8)).containsOnlyOnce("has no field").contains("Symbol", "letter case");
    }

    @Test
    void aSharedKeyGetsNoTombstone() {
        assertThat(shown(Recorder.of("key.fields=symbol").write(Documents.change(Operation.DELETE, MDB, null, null))))
                .containsExactly("MDB d");
    }

    @Test
    void aRowWhoseUniqueKeyChangesLeavesItsOldKeyWithADelete() {
        Change change = Documents.change(Operation.UPDATE, MDB, IBM, null);
        assertThat(shown(Recorder.of("key.fields=symbol", "key.unique=true").write(change)))
                .containsExactly("MDB d", "MDB tombstone", "IBM c");
        assertThat(shown(Recorder.of("key.fields=symbol").write(change))).containsExactly("IBM u");
        assertThat(shown(Recorder.of("key.fields=symbol", "key.unique=true")
                        .write(Documents.change(Operation.UPDATE, MDB, MDB, null))))
                .containsExactly("MDB u");
    }

    @Test
    void theDeleteAndTheCreateOfAChangedKeyAreTwoRowsOfTheirTransaction() {
        Change change = Documents.change(Operation.UPDATE, MDB, IBM, null).inOrder(new TransactionOrder(5, 2));
        Recorder recorder = Recorder.of("key.fields=symbol", "key.unique=true", "record.shape=row");
        assertThat(recorder.write(change))
                .extracting(row -> row.headers()
                        .lastWithName(TransactionHeaders.TOTAL_ORDER)
                        .value())
                .containsExactly("5", "6");
        assertThat(recorder.records().rowCount(change)).isEqualTo(2);
    }

    @Test
    void aRowThatLacksAUniqueFieldHasAKeyOfItsOwnUntilItGetsOne() {
        Change change = Documents.change(Operation.UPDATE, Documents.parse("{_id:1}"), MDB, null);
        assertThat(shown(Recorder.of("key.fields=symbol", "key.unique=true").write(change)))
                .containsExactly("{\"$missing\":[\"1\"]} d", "{\"$missing\":[\"1\"]} tombstone", "MDB c");
    }

    @Test
    void fieldsOfTheIdentityNeedNoImage() {
        Value id = Documents.parse("{_id:{symbol:'MDB',day:1}}");
        Recorder recorder = Recorder.of("key.fields=_id.symbol", "updates=changes");
        Delta delta = new Delta(List.of(), List.of(List.of("a")), List.of());
        Function<Operation, Change> change = operation -> new Change(
                Recorder.TABLE,
                operation,
                Identity.of("1"),
                id,
                null,
                null,
                operation == Operation.UPDATE ? delta : null,
                Documents.ORIGIN,
                0);
        assertThat(shown(recorder.write(change.apply(Operation.UPDATE)))).containsExactly("MDB u");
        assertThat(shown(recorder.write(change.apply(Operation.DELETE)))).containsExactly("MDB d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "delta", "delta of the key", "update"})
    void aChangeThatCannotGiveItsKeyStopsTheTask(String kind) {
        Delta delta = new Delta(List.of(), List.of(List.of("symbol")), List.of());
        Change change = switch (kind) {
            case "delete" -> Documents.change(Operation.DELETE, null, null, null);
            case "delta" -> Documents.change(Operation.UPDATE, null, null, delta);
            case "delta of the key" -> Documents.change(Operation.UPDATE, MDB, null, delta);
            default -> Documents.change(Operation.UPDATE, null, MDB, null);
        };
        assertThatThrownBy(() -> Recorder.of("key.fields=symbol", "key.unique=true", "updates=changes")
                        .write(change))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll("shop.orders", "key.fields", "did not give");
    }

    private static List<String> shown(List<Message> messages) {
        return messages.stream()
                .map(message -> ((Struct) message.key()).get("symbol") + " "
                        + (message.value() == null ? "tombstone" : ((Struct) message.value()).get("op")))
                .toList();
    }
}
