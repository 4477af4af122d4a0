package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What readers downstream get from a connector in a real worker. {@link Promises} has ExtractNewRecordState. */
public abstract class Downstream {
    private static final int ROWS = 40;
    private static final Map<String, String> JSON = Map.of(
            "record.format", "json", "value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    private static final Map<String, String> WITH_SCHEMAS = Map.of(
            "value.converter", "org.apache.kafka.connect.json.JsonConverter", "value.converter.schemas.enable", "true");

    /** A table whose feed gives the old state of an update and of a delete. */
    protected abstract Table newTableWithOldStates();

    @Test
    protected void icebergAndFlinkEndWithTheRightTableInBothFormats() throws Exception {
        try (Table table = filled();
                Pipeline typed = new Pipeline(Stack.exactlyOnce(), table, WITH_SCHEMAS);
                Pipeline json = new Pipeline(Stack.exactlyOnce(), table, JSON)) {
            typed.awaitSnapshotted(ROWS);
            json.awaitSnapshotted(ROWS);
            write(table);
            for (Pipeline pipeline : List.of(typed, json)) {
                pipeline.settled();
                List<Message> messages = pipeline.topic.messages();
                boolean schemas = pipeline.equals(typed);
                assertThat(messages).extracting(Message::op).contains("r", "c", "u", "d");
                assertThat(Readers.iceberg(messages, schemas)).isEqualTo(Rows.of(table));
                assertThat(Readers.flink(messages, schemas)).containsExactlyInAnyOrderElementsOf(Rows.of(table));
            }
        }
    }

    @Test
    protected void flatRowsReplayToTheTableWithTheirOperationsInHeaders() {
        try (Table table = filled();
                Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, Map.of("record.shape", "row"))) {
            pipeline.connector.await(
                    "the snapshot", () -> pipeline.topic.messages().size() >= ROWS);
            write(table);
            List<Rows.Content> expected = Rows.of(table);
            pipeline.connector.awaitAsserted("flat rows to equal the table", () -> {
                Map<String, JsonNode> rows = new HashMap<>();
                pipeline.topic
                        .messages()
                        .forEach(row -> rows.compute(row.key(), (key, old) -> row.isTombstone() ? null : row.json()));
                assertThat(Rows.of(rows.values())).isEqualTo(expected);
                assertThat(pipeline.topic.messages())
                        .extracting(row -> row.headers().get("headwater.op"))
                        .contains("r", "c", "u", "d");
            });
            assertThat(pipeline.topic.messages()).isNotEmpty().allSatisfy(row -> {
                assertThat(row.isTombstone())
                        .isEqualTo(row.headers().get("headwater.op").equals("d"));
                assertThat(row.topic()).endsWith("." + row.headers().get("headwater.source.table"));
            });
        }
    }

    @Test
    protected void privateFieldsReachNoRecordNoOffsetAndNoLog() {
        Map<String, String> rules = new HashMap<>(WITH_SCHEMAS);
        rules.putAll(Map.of(
                "fields.exclude", "ssn", "fields.mask", "email:hash", "fields.mask.secret", "PRIVATE-hash-secret"));
        rules.put("updates", updatesOfPrivateFields());
        try (Table table = newTableWithOldStates()) {
            table.insert(List.of(Map.of("name", "ann", "version", 0L, "ssn", "PRIVATE-1", "email", "PRIVATE-2")));
            try (Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, rules)) {
                pipeline.awaitSnapshotted(1);
                table.update("ann", Map.of("ssn", List.of("PRIVATE-3"), "email", List.of("PRIVATE-4"), "version", 1L));
                table.delete("ann");
                pipeline.connector.await(
                        "the delete", () -> pipeline.topic.messages().size() == 4);

                List<Message> messages = pipeline.topic.messages();
                assertThat(messages.get(0).after().get("email").asText()).matches("\\p{XDigit}{64}");
                assertThat(messages + " " + pipeline.status.messages() + pipeline.connector.offsets())
                        .doesNotContain("PRIVATE", "\"ssn");
                assertThat(Stack.exactlyOnce().log().contains("PRIVATE")).isFalse();
            }
        }
    }

    /** The value of {@code updates}: {@code changes}, where the database can tell them. */
    protected String updatesOfPrivateFields() {
        return "changes";
    }

    @Test
    protected void allChangesThatShareKeyFieldsStayOnOnePartitionInOrder() {
        Map<String, String> settings =
                Map.of("key.fields", "symbol", "topic.creation.default.partitions", "4", "operations", "create,update");
        try (Table table = newTableWithOldStates()) {
            table.insert(List.of(tick("first", 0)));
            try (Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, settings)) {
                pipeline.awaitSnapshotted(1);
                table.insert(IntStream.range(0, 24)
                        .mapToObj(day -> tick("day" + day, 1))
                        .toList());
                for (int version = 2; version <= 4; version++) {
                    for (int day = 0; day < 24; day++) {
                        table.replace(tick("day" + day, version));
                    }
                }
                pipeline.connector.await(
                        "every tick", () -> pipeline.topic.messages().size() == 1 + 4 * 24);

                List<Message> ticks = pipeline.topic.messages();
                assertThat(ticks.stream().map(Message::partition).distinct()).hasSizeGreaterThan(1);
                assertThat(ticks.stream()
                                .collect(Collectors.groupingBy(
                                        tick -> tick.after().get("symbol").asText())))
                        .hasSize(8)
                        .allSatisfy((symbol, same) -> assertThat(same.stream()
                                        .map(tick -> tick.key() + tick.partition())
                                        .distinct())
                                .singleElement()
                                .asString()
                                .startsWith("{\"symbol\":\"" + symbol + "\"}"));
                assertThat(ticks.stream()
                                .collect(Collectors.groupingBy(
                                        tick -> tick.after().get("name").asText())))
                        .isNotEmpty()
                        .allSatisfy((name, same) -> assertThat(same.stream()
                                        .map(tick -> tick.after().get("version").asLong())
                                        .toList())
                                .isSorted());
            }
        }
    }

    @Test
    protected void aRowWhoseUniqueKeyChangesLeavesItsOldKeyWithADelete() {
        try (Table table = newTableWithOldStates()) {
            table.insert(List.of(Map.of("name", "ann", "version", 0L, "login", "old")));
            try (Pipeline pipeline =
                    new Pipeline(Stack.exactlyOnce(), table, Map.of("key.fields", "login", "key.unique", "true"))) {
                pipeline.awaitSnapshotted(1);
                table.update("ann", Map.of("login", "new"));
                table.delete("ann");
                pipeline.connector.await(
                        "the delete", () -> pipeline.topic.messages().size() == 6);
                assertThat(pipeline.topic.messages())
                        .extracting(message -> message.keyJson().get("login").asText() + ":" + message.op())
                        .containsExactly("old:r", "old:d", "old:", "new:c", "new:d", "new:");
            }
        }
    }

    private static Map<String, Object> tick(String name, long version) {
        return Map.of("name", name, "version", version, "symbol", "S" + name.hashCode() % 8);
    }

    private Table filled() {
        Table table = newTableWithOldStates();
        table.insert(Rows.initial(ROWS));
        return table;
    }

    private static void write(Table table) {
        try (Writers writers = Writers.ofEveryKind(table, ROWS)) {
            writers.awaitMore(80);
        }
    }
}
