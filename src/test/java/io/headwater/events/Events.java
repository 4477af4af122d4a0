package io.headwater.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.record.transaction.TransactionHeaders;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transactions and the outbox, through real workers. A subclass supplies a database with fresh tables. */
abstract class Events {
    private static final Map<String, String> COUNTED =
            Map.of("record.transactions", "true", "queue.max.bytes", "65536");
    private static final Map<String, String> WHOLE = with(COUNTED, "transaction.boundary", "connector");

    private final List<AutoCloseable> opened = new ArrayList<>();

    /** Captures the table {@code rows}, and {@code stock} too if a transaction can span tables. */
    abstract Map<String, String> config();

    abstract String database();

    /** One transaction. A row is known by its {@code name}, and one with the field {@code stock} goes to that table. */
    abstract void commit(List<Map<String, Object>> inserts, List<String> thenDeleted);

    abstract void update(String name);

    boolean spansTables() {
        return true;
    }

    boolean reportsRowsThatWereNeverCommitted() {
        return true;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    @Test
    void aTransactionLargerThanTheQueueComesWholeAndEndsOnAnIdleFeed() {
        commit(rows("old", 100), List.of());
        Connector connector = start(Stack.exactlyOnce(), with(WHOLE, "snapshot.chunk.rows", "5"));
        TopicReader rows = rowsOf(connector);
        connector.await("the snapshot", () -> !rows.messages().isEmpty());

        commit(rows("new", 400), List.of());

        List<Message> sent = awaitCounted(connector, rows, 400);
        // Each commit takes an offset of its own.
        sent.stream()
                .collect(Collectors.groupingBy(Message::topic))
                .forEach((topic, own) -> assertThat(rows.messages().stream()
                                .filter(row -> row.topic().equals(topic)
                                        && row.offset() >= own.get(0).offset()
                                        && row.offset()
                                                <= own.get(own.size() - 1).offset()))
                        .hasSize((int)
                                (own.get(own.size() - 1).offset() - own.get(0).offset() + 1)));
        connector.await("all rows", () -> rows.replay().size() == 500);
    }

    @Test
    @Tag("slow")
    void aKillInsideATransactionLeavesCountsExactAndShowsNoPart() {
        commit(rows("old", 1), List.of());
        Worker worker = Stack.exactlyOnce();
        Connector counted = start(worker, COUNTED);
        Connector whole = start(worker, WHOLE);
        TopicReader countedRows = rowsOf(counted);
        TopicReader wholeRows = rowsOf(whole);
        TopicReader uncommitted = keep(Stack.broker().readUncommitted(whole.name() + "." + database() + ".rows"));
        counted.await(
                "the snapshots",
                () -> countedRows.messages().size() + wholeRows.messages().size() == 2);
        limitProducers(50_000.0, counted, whole);

        commit(rows("new", 3000), List.of());
        counted.await(
                "a part",
                () -> countedRows.messages().size() > 20
                        && uncommitted.messages().size() > 20);
        worker.kill();

        assertThat(countedRows.messages()).hasSizeLessThan(3000);
        assertThat(wholeRows.messages()).hasSize(1);
        limitProducers(null, counted, whole);
        worker.restart();
        awaitCounted(counted, countedRows, 3000);
        awaitCounted(whole, wholeRows, 3000);
    }

    @Test
    @Tag("slow")
    void aKillUnderTheOfficialLayoutLosesAndRepeatsNothing() {
        Map<String, String> official = with(COUNTED, "record.layout", "official", "fields.exclude", "item");
        for (String converter : List.of("key.converter", "value.converter")) {
            official.put(converter, "org.apache.kafka.connect.json.JsonConverter");
            official.put(converter + ".schemas.enable", "false");
        }
        commit(rows("old", 1), List.of());
        Worker worker = Stack.exactlyOnce();
        Connector streaming = start(worker, official);
        TopicReader streamed = rowsOf(streaming);
        streaming.await("the snapshot", () -> !streamed.messages().isEmpty());
        limitProducers(50_000.0, streaming);
        commit(rows("new", 2000), List.of());
        Connector copying =
                start(worker, with(official, "snapshot.chunk.rows", "20", "snapshot.max.rows.per.second", "20"));
        TopicReader copied = rowsOf(copying);
        copying.await(
                "a part",
                () -> streamed.messages().size() > 5 && copied.messages().size() > 5);

        worker.kill();

        assertThat(List.of(streamed, copied)).allMatch(rows -> rows.messages().size() < 2000);
        limitProducers(null, streaming);
        worker.restart();
        copying.patch(Map.of("snapshot.max.rows.per.second", "100000", "snapshot.chunk.rows", "500"));
        TopicReader transactions = read(streaming.name() + "\\.transaction");
        streaming.await("END", () -> transactions.messages().size() >= 2);
        assertThat(transactions.messages().stream()
                        .map(mark -> mark.json().path("event_count").asInt()))
                .containsExactly(0, 2000);
        Pattern name = Pattern.compile("(old|new)\\d+");
        for (TopicReader rows : List.of(streamed, copied)) {
            copying.await("all rows", () -> rows.messages().size() >= 2001);
            assertThat(rows.messages().stream()
                            .map(row -> name.matcher(row.value())
                                    .results()
                                    .findFirst()
                                    .orElseThrow()
                                    .group()))
                    .hasSize(2001)
                    .doesNotHaveDuplicates();
            assertThat(rows.messages())
                    .noneMatch(
                            row -> (row.key() + row.value()).replace("\\", "").contains("\"item\""));
        }
    }

    @Test
    @Tag("slow")
    void anOutboxSendsItsInsertsInOrderAndStopsAtAMalformedOne() {
        commit(List.of(event("before")), List.of());
        Connector connector = start(
                Stack.atLeastOnce(),
                Map.of(
                        "outbox.tables", "rows",
                        "reconcile.interval", "1s",
                        "outbox.topic", "${prefix}-event.${aggregatetype}",
                        "key.converter", "org.apache.kafka.connect.storage.StringConverter",
                        "value.converter", "org.apache.kafka.connect.storage.StringConverter"));
        TopicReader status = read(connector.name() + "\\.status");
        TopicReader events = read(connector.name() + "-event\\..*|" + connector.name() + "\\..*\\.rows");
        connector.await("the start", () -> status.messages().toString().contains("snapshot-skipped"));

        commit(List.of(event("z")), List.of());
        commit(List.of(event("fleeting")), List.of("fleeting"));
        update("z");
        commit(List.of(event("a")), List.of("z"));
        commit(List.of(Map.of("name", "broken", "id", "broken", "payload", "secret")), List.of());
        commit(List.of(event("last")), List.of());

        assertThat(connector.awaitFailure())
                .contains("The event broken", "aggregatetype", "outbox.dead.letter.topic")
                .doesNotContain("secret");
        connector.stop();
        connector.patch(Map.of("outbox.dead.letter.topic", connector.name() + "-dead"));
        connector.resume();
        connector.await("the last event", () -> events.messages().toString().contains("last"));
        assertThat(events.messages().stream()
                        .map(event -> List.of(event.topic(), event.key(), event.value(), event.headers()))
                        .distinct())
                .containsExactlyElementsOf(List.of("z", "fleeting", "a", "last").stream()
                        .filter(name -> reportsRowsThatWereNeverCommitted() || !name.equals("fleeting"))
                        .map(name -> List.of(
                                connector.name() + "-event.Order",
                                "o-17",
                                "{\"of\": \"" + name + "\"}",
                                Map.of("id", name, "type", "Placed")))
                        .toList());
        TopicReader dead = read(connector.name() + "-dead");
        connector.await("the dead letter", () -> !dead.messages().isEmpty());
        assertThat(dead.messages().get(0).json().path("payload").asText()).isEqualTo("secret");
    }

    /** Waits for END, with no further write, and returns the transaction's rows. */
    private List<Message> awaitCounted(Connector connector, TopicReader rows, int count) {
        TopicReader transactions = read(connector.name() + "\\.transaction");
        connector.await("END", () -> transactions.messages().size() >= 2);
        List<JsonNode> marks =
                transactions.messages().stream().map(Message::json).toList();
        assertThat(marks).extracting(mark -> mark.path("status").asText()).containsExactly("BEGIN", "END");
        String id = marks.get(0).path("id").asText();
        JsonNode end = marks.get(1);
        assertThat(end.path("id").asText()).isEqualTo(id);
        assertThat(end.path("event_count").asInt()).isEqualTo(count);
        // A commit's markers reach the partitions one by one.
        connector.await("the rows", () -> rowsIn(id, rows).size() >= count);
        List<Message> sent = rowsIn(id, rows);
        assertThat(orders(sent, TransactionHeaders.TOTAL_ORDER)).containsExactlyInAnyOrderElementsOf(upTo(count));
        assertThat(end.path("data_collections")).hasSize(spansTables() ? 2 : 1).allSatisfy(table -> {
            String topic =
                    connector.name() + "." + table.path("data_collection").asText();
            List<Message> own =
                    sent.stream().filter(row -> row.topic().equals(topic)).toList();
            assertThat(orders(own, TransactionHeaders.TABLE_ORDER))
                    .isEqualTo(upTo(table.path("event_count").asInt()));
        });
        assertThat(sent).allMatch(row -> row.json().at("/source/tx_id").asText().equals(id));
        return sent;
    }

    private static List<Message> rowsIn(String transaction, TopicReader rows) {
        return rows.messages().stream()
                .filter(row -> transaction.equals(row.headers().get(TransactionHeaders.ID)))
                .toList();
    }

    private static List<Long> orders(List<Message> rows, String header) {
        return rows.stream().map(row -> Long.valueOf(row.headers().get(header))).toList();
    }

    private static List<Long> upTo(int count) {
        return LongStream.rangeClosed(1, count).boxed().toList();
    }

    /** The last ones have a new field, whose schema cannot be committed ahead of them. */
    private List<Map<String, Object>> rows(String stem, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> Map.<String, Object>of(
                        "name",
                        stem + i,
                        spansTables() && i % 4 == 3 ? "stock" : "item",
                        true,
                        i < count * 3 / 4 ? "text" : stem,
                        "x".repeat(1000)))
                .toList();
    }

    private static Map<String, Object> event(String name) {
        return Map.of(
                "name",
                name,
                "id",
                name,
                "aggregatetype",
                "Order",
                "aggregateid",
                "o-17",
                "type",
                "Placed",
                "payload",
                "{\"of\": \"" + name + "\"}");
    }

    private Connector start(Worker worker, Map<String, String> settings) {
        String name = Stack.name("events");
        Map<String, String> config = new HashMap<>(config());
        config.put("topic.prefix", name);
        config.put("kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        config.put("topic.creation.default.partitions", "1");
        config.put("topic.creation.default.replication.factor", "1");
        config.put("producer.override.client.id", name);
        config.put("heartbeat.interval", "100ms");
        config.putAll(settings);
        return keep(worker.create(name, config));
    }

    private static void limitProducers(Double bytesPerSecond, Connector... connectors) {
        for (Connector connector : connectors) {
            Stack.broker().limitProducer(connector.name(), bytesPerSecond);
        }
    }

    private TopicReader rowsOf(Connector connector) {
        return read(connector.name() + "\\..*\\.(rows|stock)");
    }

    private TopicReader read(String topics) {
        return keep(Stack.broker().read(Pattern.compile(topics)));
    }

    /** Closed after the test, the latest first. */
    <T extends AutoCloseable> T keep(T resource) {
        opened.add(0, resource);
        return resource;
    }

    /** What validation says about this database's config with more settings, by setting. */
    Map<String, List<String>> refusals(String... namesAndValues) {
        return Stack.atLeastOnce()
                .validate(with(with(config(), "topic.prefix", "refused", "name", "refused"), namesAndValues));
    }

    static Map<String, String> with(Map<String, String> settings, String... namesAndValues) {
        Map<String, String> more = new HashMap<>(settings);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            more.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return more;
    }

    void assertAnAtLeastOnceWorkerRefusesWholeTransactions() {
        assertThat(start(Stack.atLeastOnce(), WHOLE).awaitFailure()).contains("exactly.once.source.support=enabled");
    }
}
