package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.layout.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.junit.jupiter.api.Test;

class StoredSchemaTest {
    @Test
    void aNoticeWithTheWholeSchemaGoesAheadOfTheFirstRowThatUsesIt() {
        RecordFactory records = Recorder.of().sample("{a:1}").records();
        Change change = Documents.change(Operation.CREATE, null, Documents.parse("{a:1,n:[{b:'date:1'}]}"), null);
        List<Message> messages = records.write(change);
        assertThat(messages).extracting(Message::topic).containsExactly("p.status", "p.shop.orders");
        assertThat(messages.get(0).topicOfSchema()).isEqualTo("p.shop.orders");
        assertThat(records.write(change)).hasSize(1);
        records.write(Documents.change(Operation.CREATE, null, Documents.parse("{later:1}"), null));
        assertThat(messages.get(0).schemaOffset())
                .isEqualTo(
                        Map.of(
                                "version",
                                1L,
                                "fields",
                                "[[-1,\"a\",\"int64\"],[-1,\"n\",\"list(object)\",\"bounded\",\"distinct\"],[1,\"b\",\"date/timestamp\"]]"));
    }

    @Test
    void aRestartTakesNoSampleAndGivesAnEqualSchema() {
        Recorder recorder = Recorder.of();
        Schema before = recorder.create("{a:1,n:{'1':2}}").valueSchema();
        recorder.restart(Map.of());
        recorder.records().prepare(Recorder.TABLE, rows -> {
            throw new AssertionError("sampled");
        });
        assertThat(recorder.records().announce(Recorder.TABLE)).isEmpty();
        assertThat(recorder.create("{a:2}").valueSchema()).isEqualTo(before);
    }

    @Test
    void eachStructHasASimpleNameOfItsOwnWhichARestartKeeps() {
        Recorder recorder = Recorder.of("record.shape=row");
        String row = "{a:{b:{x:1}},aB:{x:1},lines:[{a:{x:1}}]}";
        Schema schema = recorder.create(row).valueSchema();
        assertThat(structNames(schema))
                .containsExactly("Value", "AValue", "ABValue", "ABValue__2", "LinesValue", "LinesAValue");
        recorder.restart(Map.of());
        assertThat(recorder.create(row).valueSchema()).isEqualTo(schema);
    }

    @Test
    void aSchemaWithoutMarksKeepsItsNamesAndItsListsOfLists() {
        Recorder recorder = Recorder.of("record.shape=row");
        String fields =
                "[[-1,'a','object'],[0,'x','int64'],[-1,'g','string'],[-1,'g','json'],[-1,'g','list(list(int64))']]";
        recorder.stored.put("p.shop.orders", Map.of("version", 1L, "fields", fields.replace('\'', '"')));
        Message row = recorder.create("{a:{x:1,b:{x:1}},g:[[1]]}");
        assertThat(structNames(row.valueSchema())).containsExactly("Value", "a.Value", "ABValue");
        assertThat(Recorder.shown(Recorder.value(row)))
                .isEqualTo("{'a':{'x':1,'b':{'x':1}},'g__list_list_int64':[[1]]}");
    }

    private static Stream<String> structNames(Schema schema) {
        return switch (schema.type()) {
            case ARRAY -> structNames(schema.valueSchema());
            case STRUCT ->
                Stream.concat(
                        Stream.of(schema.name().substring("p.shop.orders.".length())),
                        schema.fields().stream().flatMap(field -> structNames(field.schema())));
            default -> Stream.empty();
        };
    }

    @Test
    void anEmptySampleDecidesNothingYetADeleteIsSent() {
        Recorder recorder = Recorder.of();
        List<Message> delete = recorder.write(Documents.change(Operation.DELETE, null, null, null));
        assertThat(Recorder.shown(Recorder.value(delete.get(0)).get("before"))).isEqualTo("{'_id':1}");
        assertThat(recorder.records().isPrepared(Recorder.TABLE)).isFalse();
        assertThat(recorder.sample("{a:1}", "{a:2.5}").after("{a:1}")).isEqualTo("{'a':1.0}");
    }

    @Test
    void aSampleThatFailsCanBeTakenAgain() {
        Recorder recorder = Recorder.of();
        assertThatThrownBy(() -> recorder.records().prepare(Recorder.TABLE, rows -> {
                    throw new IllegalStateException("down");
                }))
                .hasMessage("down");
        assertThat(recorder.sample("{a:2.5}").after("{a:1}")).isEqualTo("{'a':1.0}");
    }

    @Test
    void aSchemaThatCannotBeReadStopsTheTask() {
        for (Map<String, ?> offset :
                List.of(Map.of("version", 2L, "fields", "[]"), Map.of("version", 1L, "fields", "[[7]]"))) {
            Recorder recorder = Recorder.of();
            recorder.stored.put("p.shop.orders", offset);
            assertThatThrownBy(() -> recorder.create("{a:1}"))
                    .isInstanceOf(SourceException.class)
                    .hasMessageContainingAll("p.shop.orders", "cannot be read", "to null");
        }
    }

    @Test
    void twoDaysOfTicksLeaveTheSchemaAsItWas() {
        Recorder recorder = Recorder.of();
        for (int minute = 0; minute < 2 * 24 * 60; minute++) {
            recorder.create(
                    "{symbol:'MDB',hours:{'%d':{'%d':{'58':{'305':1.5}}}}}".formatted(minute / 60, minute % 60));
        }
        assertThat(recorder.notices).containsExactly("New fields: symbol, hours, hours._rest.");
    }

    @Test
    void endlessNewKeysStopGrowingTheOffset() {
        RecordFactory records = Recorder.of().sample("{a:1}").records();
        List<Message> notices = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            String row = "{'%s%c':1}".formatted("x".repeat(99), '水' + i);
            records.write(Documents.change(Operation.CREATE, null, Documents.parse(row), null)).stream()
                    .filter(message -> message.topicOfSchema() != null)
                    .forEach(notices::add);
        }
        assertThat(notices.get(notices.size() - 1).schemaOffset().toString()).hasSizeLessThan(150_000);
        assertThat(notices.stream().map(Message::topic)).hasSizeBetween(100, 200);
    }

    @Test
    void aDroppedTablesSchemaIsFreedOnlyOnceItIsStored() {
        Recorder recorder = Recorder.of().sample("{a:1}");
        RecordFactory records = recorder.records();
        List<Message> unstored =
                records.write(Documents.change(Operation.CREATE, null, Documents.parse("{b:1}"), null));
        records.forget(Recorder.TABLE);
        records.prepare(new Table("shop", "other"), rows -> List.of());
        assertThat(recorder.after("{b:'x'}")).isEqualTo("{'b__string':'x'}");
        assertThat(unstored).hasSize(2);

        records.forget(Recorder.TABLE);
        records.prepare(new Table("shop", "another"), rows -> List.of());
        // Only a task that has let go of the schema reads it again, and it does so even for a row that is on its way.
        recorder.stored.put("p.shop.orders", Map.of("version", 1L, "fields", "[[-1,\"b\",\"boolean\"]]"));
        assertThat(records.write(Documents.change(Operation.CREATE, null, Documents.parse("{b:true}"), null)))
                .singleElement()
                .satisfies(row -> assertThat(Recorder.value(row).get("after")).hasToString("{\"b\":true}"));
    }

    @Test
    void eachOfAThousandTopicsStoresOnlyItsOwnSchema() {
        Recorder recorder = Recorder.of();
        for (int i = 0; i < 1000; i++) {
            Value row = Documents.parse("{_id:1,name:'x',n:{f" + i + ":[1]}}");
            recorder.write(Documents.change(new Table("shop", "t" + i), Operation.CREATE, null, row, null));
        }
        assertThat(recorder.notices).hasSize(1000);
        assertThat(recorder.stored.values())
                .hasSize(1000)
                .allMatch(offset -> offset.toString().length() < 120);
    }
}
