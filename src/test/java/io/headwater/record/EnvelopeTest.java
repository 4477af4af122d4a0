package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.value.Value;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.RowHeader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
    private static final Value OLD = Documents.parse("{_id:1,a:1}");
    private static final Value NEW = Documents.parse("{_id:1,a:2}");
    private static final Delta DELTA = new Delta(
            List.of(new Delta.Assignment(List.of("a.b", "0", 1), Documents.parse("{c:2}"))),
            List.of(List.of("gone")),
            List.of(new Delta.Truncation(List.of("list"), 3)));

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void anUpdateHasBothStatesAndItsSource(String format) {
        long start = System.currentTimeMillis();
        Message update = write(Operation.UPDATE, OLD, NEW, null, "record.format=" + format)
                .get(0);
        JsonNode value = Recorder.value(update);
        assertThat(value.get("ts_ms").asLong()).isBetween(start, System.currentTimeMillis());
        assertThat(Recorder.shown(value))
                .startsWith("{'before':{'_id':1,'a':1},'after':{'_id':1,'a':2},'source':{'connector':'test','name':'p',"
                        + "'db':'shop','table':'orders','ts_ms':1000,'snapshot':false,'tx_id':'tx1','metadata':"
                        + (format.equals("json") ? "'note'" : "'`note`'") + "},'op':'u','ts_ms':");
        assertThat(update.valueSchema().name()).isEqualTo(format.equals("json") ? null : "p.shop.orders.Envelope");
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aDeleteHasTheIdentityAndThenATombstone(String format) {
        List<Message> messages = write(Operation.DELETE, null, null, null, "record.format=" + format);
        assertThat(Recorder.shown(Recorder.value(messages.get(0)))).startsWith("{'before':{'_id':1},'source'");
        assertThat(messages).extracting(Recorder::key).containsExactly("{\"id\":\"1\"}", "{\"id\":\"1\"}");
        assertThat(messages.get(1).value()).isNull();
        assertThat(messages.get(1).valueSchema()).isNull();
    }

    @Test
    void changesAreNeverTakenForAWholeRow() {
        Message typed =
                write(Operation.UPDATE, null, NEW, DELTA, "updates=changes").get(0);
        assertThat(typed.valueSchema().name()).isEqualTo("p.shop.orders.Changes");
        assertThat(Recorder.value(typed).get("after").isNull()).isTrue();
        assertThat(Recorder.shown(Recorder.value(typed).get("changes")))
                .isEqualTo("{'set':[{'path':'[`a.b`,`0`,1]','value':'{`c`:2}'}],'removed':['[`gone`]'],"
                        + "'truncated':[{'path':'[`list`]','size':3}]}");
        Message json = write(Operation.UPDATE, null, null, DELTA, "updates=changes", "record.format=json")
                .get(0);
        assertThat(Recorder.shown(Recorder.value(json).get("changes")))
                .isEqualTo("{'set':[{'path':['a.b','0',1],'value':{'c':2}}],'removed':[['gone']],"
                        + "'truncated':[{'path':['list'],'size':3}]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aFlatRowStandsAloneAndItsDeleteIsATombstone(String format) {
        Message row = write(Operation.READ, null, NEW, null, "record.shape=row", "record.format=" + format)
                .get(0);
        assertThat(Recorder.shown(Recorder.value(row))).isEqualTo("{'_id':1,'a':2}");
        assertThat(headers(row))
                .containsEntry("headwater.op", "r")
                .containsEntry("headwater.source.table", "orders")
                .containsEntry("headwater.source.snapshot", "true")
                .containsEntry("headwater.source.ts_ms", "1000");
        List<Message> delete = write(Operation.DELETE, OLD, null, null, "record.shape=row", "record.format=" + format);
        assertThat(delete).singleElement().returns(null, Message::value);
        assertThat(headers(delete.get(0))).containsEntry("headwater.op", "d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aTruncateHasAKeyThatNoRowHas(String format) {
        Message truncate =
                Recorder.of("record.format=" + format).sample("{a:1}").records().truncate(Recorder.TABLE, 5);
        assertThat(Recorder.key(truncate)).isEqualTo("{\"id\":null}");
        assertThat(Recorder.shown(Recorder.value(truncate)))
                .startsWith("{'source'")
                .contains("'op':'t'", "'ts_ms':5,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aStatusSuitsTheFormatAndIsKeyedByWhatItIsAbout(String format) {
        Message status = Recorder.of("record.format=" + format)
                .records()
                .status(new Status("snapshot-progress", "s0", Recorder.TABLE, "Half.", 5L, 10L));
        String about = "{'kind':'snapshot-progress','split':'s0','db':'shop','table':'orders'";
        assertThat(status.topic()).isEqualTo("p.status");
        assertThat(Recorder.key(status).replace('"', '\'')).isEqualTo(about + "}");
        assertThat(status.value()).isInstanceOf(format.equals("json") ? byte[].class : Struct.class);
        assertThat(Recorder.shown(Recorder.value(status)))
                .startsWith(about + ",'message':'Half.','rows_done':5,'rows_expected':10,'ts_ms':");
    }

    @Test
    void bytesThatAreNotUtf8DoNotSpoilTheJson() {
        Message message = Recorder.of("record.format=json").create(visitor -> {
            visitor.beginObject();
            visitor.field("a");
            visitor.text(new byte[] {'x', (byte) 0xE9, '"', 'y'}, 0, 3);
            visitor.endObject();
        });
        assertThat(Recorder.value(message).at("/after/a").asText()).isEqualTo("x\uFFFD\"");
    }

    private static List<Message> write(
            Operation operation, Value before, Value after, Delta delta, String... settings) {
        return Recorder.of(settings).write(Documents.change(operation, before, after, delta));
    }

    static Map<String, Object> headers(Message message) {
        Map<String, Object> headers = new HashMap<>();
        for (Header header : message.headers()) {
            headers.put(header.key(), header.value());
        }
        return headers;
    }

    @Test
    void anUpdateWithBothItsRowAndItsChangesIsAnEnvelopeOfATable() {
        Delta delta = new Delta(List.of(), List.of(List.of("gone")), List.of());
        Message update = Recorder.of("updates=both")
                .write(Documents.change(Operation.UPDATE, null, Documents.parse("{a:1}"), delta))
                .get(0);
        assertThat(update.valueSchema().name()).endsWith(".Envelope");
        assertThat(update.headers().lastWithName(RowHeader.NAME)).isNotNull();
        assertThat(Recorder.shown(Recorder.value(update))).contains("'after':{'a':1}", "'removed':['[`gone`]']");
    }
}
