package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.Message;
import io.headwater.runtime.StaleRowPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxTest {
    private static final String EVENT =
            "{_id:'oid:65f0', aggregatetype:'Order', aggregateid:17, type:'Placed', payload:%s}";

    @Test
    void anInsertIsAnEventUnderDebeziumsNames() {
        assertThat(shown(outbox().create(EVENT.formatted("'as it is'"))))
                .isEqualTo("outbox.event.Order 17 as it is [id=65f0, type=Placed]");
        assertThat(shown(outbox("record.format=json").create(EVENT.formatted("{n:[1]}, id:'e1'"))))
                .isEqualTo("outbox.event.Order 17 {\"n\":[1]} [id=e1, type=Placed]");
    }

    @Test
    void namesCanBeSet() {
        Recorder named = outbox(
                "outbox.topic=${prefix}-events.${region}.${ kind }",
                "outbox.field.id=n",
                "outbox.field.key=k",
                "outbox.field.type=t",
                "outbox.field.payload=body");
        assertThat(shown(named.create("{_id:1, region:'eu', kind:'a.B', n:5, k:'oid:ab', t:'T', body:'x'}")))
                .isEqualTo("p-events.eu.a.B ab x [id=5, type=T]");
    }

    @Test
    void updatesDeletesAndUnmarkedRowsSendNothingAndAreNotCounted() {
        Recorder marked = outbox("outbox.field.mark=payload");
        Value event = Documents.parse(EVENT.formatted("1"));
        Stream.of(
                        Documents.change(Operation.UPDATE, event, event, null),
                        Documents.change(Operation.DELETE, event, null, null),
                        Documents.create("2", "{_id:2, total:3}"))
                .forEach(change -> {
                    assertThat(marked.write(change)).isEmpty();
                    assertThat(marked.records().rowCount(change)).isZero();
                });
        assertThat(marked.create(event).value()).isEqualTo("1");
    }

    @Test
    void fieldRulesHoldForEventsAndDeadLetters() {
        Recorder hiding = outbox("fields.exclude=payload.card", "outbox.dead.letter.topic=dead");
        assertThat(hiding.create(EVENT.formatted("{card:'4111', n:1}")).value()).isEqualTo("{\"n\":1}");
        assertThat(shown(hiding.create("{_id:7, payload:{card:'4111'}}")))
                .isEqualTo("dead 7 {\"_id\":7,\"payload\":{}} [id=7, error=it has no field aggregatetype]");
    }

    @Test
    void aRuleThatCannotReachIntoATextStopsTheTask() {
        String event = EVENT.formatted("'{card: 4111}'");
        assertThatThrownBy(() -> outbox("fields.exclude=payload.card", "outbox.dead.letter.topic=dead")
                        .create(event))
                .hasMessageContainingAll("65f0", "cannot reach")
                .hasMessageNotContaining("4111");
        assertThat(outbox("fields.mask=payload:constant(x)").create(event).value())
                .isEqualTo("x");
        assertThat(outbox("fields.include=payload,aggregateid,aggregatetype", "fields.exclude=note")
                        .create(event)
                        .value())
                .isEqualTo("{card: 4111}");
    }

    @Test
    void anOutboxIsNeverReconciledThoughTheTablesBesideItAre() {
        StaleRowPolicy policy = new StaleRowPolicy(ConnectorConfigs.parse(
                new Documents(false),
                Map.of("topic.prefix", "p", "outbox.tables", "orders", "kafka.bootstrap.servers", "127.0.0.1:1")));

        assertThat(policy.reconciles(new Table("shop", "orders"))).isFalse();
        assertThat(policy.reconciles(new Table("shop", "stock"))).isTrue();
    }

    @Test
    void aSnapshotsRowIsAnEventOnlyOnRequest() {
        Change row = Documents.change(Operation.READ, null, Documents.parse(EVENT.formatted("1")), null);
        assertThat(outbox().write(row)).isEmpty();
        assertThat(outbox("outbox.snapshot=true").write(row)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            aggregateid:1, payload:'secret'                                | no field aggregatetype
            aggregatetype:'A', payload:'secret'                            | no field aggregateid
            aggregatetype:'A', aggregateid:1, payload:null                 | no field payload
            aggregatetype:'', aggregateid:1, payload:1                     | no part of a topic
            aggregatetype:'../secret', aggregateid:1, payload:1            | no part of a topic
            aggregatetype:'${secret}$1', aggregateid:1, payload:1          | no part of a topic
            aggregatetype:{secret:1}, aggregateid:1, payload:1             | no part of a topic
            aggregatetype:'status', aggregateid:1, payload:1               | for other records
            aggregatetype:'transaction', aggregateid:1, payload:1          | for other records
            aggregatetype:'shop_stock', aggregateid:1, payload:1           | for other records
            """)
    void aMalformedEventStopsWithItsIdAndAWayOn(String fields, String cause) {
        Recorder beside = outbox("outbox.topic=${prefix}.${aggregatetype}");
        beside.records().claim(new Table("shop", "stock"));
        assertThatThrownBy(() -> beside.create("{_id:1, id:'e-9', " + fields + "}"))
                .hasMessageContainingAll("e-9", "shop.orders", cause, "outbox.dead.letter.topic")
                .hasMessageNotContaining("secret");
    }

    @Test
    void whatKafkaWouldRefuseStopsTheTask() {
        assertThatThrownBy(() -> outbox().create(EVENT.formatted("1").replace("Order", "x".repeat(240))))
                .hasMessageContaining("longer than Kafka allows");
        assertThatThrownBy(() -> outbox("record.max.bytes=1024").create(EVENT.formatted("'" + "x".repeat(2000) + "'")))
                .hasMessageContaining("record.max.bytes")
                .hasMessageNotContaining("on.oversize");
    }

    @ParameterizedTest
    @ValueSource(strings = {"${aggregatetype}", "${routedByValue}.events", "a b.${x}", "a.${x", "a.{x}"})
    void aTemplateThatIsOpenOrIllegalIsRefused(String template) {
        assertThatThrownBy(() -> outbox("outbox.topic=" + template)).hasMessageContaining("outbox.topic");
    }

    @ParameterizedTest
    @CsvSource({"operations,update", "on.position.lost,snapshot", "transaction.boundary, Connector"})
    void settingsThatWouldBreakAPromiseAreRefused(String setting, String value) {
        Map<String, String> config = Map.of("topic.prefix", "p", "outbox.tables", "orders", setting, value);
        assertThat(new RecordConfig(ConnectorConfigs.parse(new Documents(false), config)).problems())
                .singleElement()
                .satisfies(problem -> assertThat(problem.message()).contains(setting));
    }

    private static Recorder outbox(String... settings) {
        return Recorder.of(Stream.concat(Stream.of("outbox.tables= orders, "), Stream.of(settings))
                .toArray(String[]::new));
    }

    private static String shown(Message message) {
        List<String> headers = new ArrayList<>();
        message.headers().forEach(header -> headers.add(header.key() + "=" + header.value()));
        Object value = message.value() instanceof byte[] bytes ? new String(bytes, UTF_8) : message.value();
        return message.topic() + " " + message.key() + " " + value + " " + headers;
    }
}
