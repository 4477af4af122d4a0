package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.TopicTemplate;
import io.headwater.record.layout.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.internals.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicsTest {
    @Test
    void aPlainNameStaysAndAnotherEndsInItsHash() {
        RecordFactory records = Recorder.of().records();
        assertThat(records.topic(new Table("my-shop", "Order_lines2"))).isEqualTo("p.my-shop.Order_lines2");
        assertThat(records.topic(new Table("shop", "fs.files"))).isEqualTo("p.shop.fs.files-8226054912");
        assertThat(records.topic(new Table("shop", "order lines"))).isEqualTo("p.shop.order_lines-a5bf4119bc");
    }

    @Test
    void aTopicTellsItsTableOnlyIfItShowsThePrefixAndBothNames() {
        assertThat(new TopicTemplate("").tables("p.q").apply("p.q.my-shop.orders"))
                .contains(new Table("my-shop", "orders"));
        assertThat(new TopicTemplate("${table}.${db}.${prefix}").tables("p").apply("a.b.p"))
                .contains(new Table("b", "a"));
        assertThat(new TopicTemplate("").tables("p.q").apply("pxq.shop.orders")).isEmpty();
        assertThat(new TopicTemplate("").tables("p").apply("p.shop.orders.v2")).isEmpty();
        assertThat(new TopicTemplate("${prefix}.${table}").tables("p").apply("p.orders"))
                .isEmpty();
        assertThat(new TopicTemplate("${database}.${table}").tables("p").apply("shop.orders"))
                .isEmpty();
    }

    @Test
    void everyNameGetsALegalTopicOfItsOwnWithLegalSchemas() {
        List<String> names = List.of(
                "a",
                "A",
                "a.b",
                "a b",
                "a-b",
                "a/b",
                "a..b",
                ".",
                "..",
                " ",
                "水",
                "火",
                "🌊",
                "9",
                "${table}",
                "{table}",
                "x".repeat(255),
                "x".repeat(254) + "y",
                "水".repeat(255));
        Recorder recorder = Recorder.of();
        Set<String> topics = new HashSet<>();
        for (String database : names) {
            for (String name : names) {
                Message message = recorder.write(Documents.change(
                                new Table(database, name), Operation.CREATE, null, Documents.parse("{a:{b:1}}"), null))
                        .get(0);
                Topic.validate(message.topic());
                assertThat(topics.add(Topic.unifyCollisionChars(message.topic())))
                        .isTrue();
                SchemaHistory history = new SchemaHistory();
                history.add(message);
                history.assertEachReadsAllOthers();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 60})
    void theTopicOfASqlTableFitsItsName(int prefixLength) {
        String prefix = "p".repeat(prefixLength);
        var settings = Recorder.settings("topic.prefix=" + prefix, "key.format=primary", "schema.nested=json");
        TopicTemplate template =
                new RecordConfig(ConnectorConfigs.parse(new Documents(false), settings)).topicTemplate();

        assertThat(IntStream.range(1, 100)
                        .mapToObj(length -> template.topic(prefix, new Table("shop", "x".repeat(length)))))
                .doesNotHaveDuplicates()
                .allMatch(topic -> topic.length() <= 63)
                .allMatch(template.names(prefix));
        assertThat(template.topic("p", new Table("shop", "x".repeat(56)))).isEqualTo("p.shop." + "x".repeat(56));
    }

    @Test
    void namesThatKafkaTakesForOneAreKeptApartOrRefused() {
        RecordFactory records = Recorder.of().records();
        records.claim(new Table("d", "a.b"));
        records.claim(new Table("d", "a_b"));
        records.claim(new Table("a_b", "c"));
        assertThatThrownBy(() -> records.claim(new Table("a", "b_c")))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll("p.a_b.c", "p.a.b_c", "topic.template");
        assertThatThrownBy(() -> Recorder.of("topic.template=${prefix}_${table}")
                        .records()
                        .claim(new Table("d", "status")))
                .hasMessageContaining("status topic");
    }

    @Test
    void mergedTablesKeepDistinctKeysAndOneGrowingSchema() {
        Recorder recorder = Recorder.of("topic.template={prefix}.${ Database }.all");
        SchemaHistory history = new SchemaHistory();
        List<Message> messages = new ArrayList<>();
        Map.of("a", "{a:1}", "b", "{a:'x',b:2}", "c", "{c:[1]}")
                .forEach((table, row) -> messages.addAll(recorder.write(Documents.change(
                        new Table("shop", table), Operation.CREATE, null, Documents.parse(row), null))));
        messages.forEach(history::add);
        history.assertEachReadsAllOthers();

        assertThat(recorder.stored).containsOnlyKeys("p.shop.all");
        assertThat(messages).extracting(Message::topic).containsOnly("p.shop.all");
        assertThat(messages)
                .extracting(Recorder::key)
                .doesNotHaveDuplicates()
                .contains("{\"_table\":\"a\",\"id\":\"1\"}");
    }

    @Test
    void mergedTablesMustAgreeOnTheirKeyFields() {
        RecordFactory records =
                Recorder.of("topic.template=all", "key.fields=a:symbol").records();
        records.claim(new Table("shop", "a"));
        assertThatThrownBy(() -> records.claim(new Table("shop", "b"))).hasMessageContaining("same key.fields");
    }
}
