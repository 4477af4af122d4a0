package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.promises.Table.Limit;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What Headwater promises, shown through a real worker with the built zip. Each database runs it with a subclass named
 * {@code *PromisesIT}. {@code -Dseed=N} varies the writes.
 */
public abstract class Promises {
    /** At the rate of {@link Pipeline#SLOW_SNAPSHOT} these take 40 s, so that even a busy machine acts in time. */
    private static final int ROWS = 2000;

    protected abstract Table newTable();

    /** For {@link Table#losePosition}, where that needs a server of its own. */
    protected Table newTableWithShortHistory() {
        return newTable();
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    protected void replayEqualsTheDatabaseAfterRandomWritesDuringASnapshot(String format) {
        Map<String, String> settings = new HashMap<>(Map.of("record.format", format));
        settings.putAll(Map.of("snapshot.chunk.rows", "50", "snapshot.max.rows.per.second", "150"));
        if (format.equals("json")) {
            settings.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        }
        Worker worker = Stack.exactlyOnce();
        try (Table table = tableOf(600);
                Writers writers = Writers.ofEveryKind(table, 600);
                Pipeline pipeline = new Pipeline(worker, table, settings)) {
            pipeline.awaitSnapshotReaching(300);
            writers.awaitMore(200);
            writers.stop();

            pipeline.awaitReplayEqualsTable();
            assertThat(pipeline.settled()).isNotEmpty();
        }
    }

    @Test
    protected void exactlyOnceLosesAndRepeatsNothingWhenKilledInTheSnapshotAndInTheStream() {
        History history = killedInTheSnapshotAndInTheStream(Stack.exactlyOnce());

        history.assertNothingLost();
        history.assertNothingRepeatedOrReordered();
        assertThat(history.snapshottedAgain()).isZero();
    }

    @Test
    @Tag("slow")
    protected void anAtLeastOnceWorkerLosesNothingAndResumesItsSnapshot() {
        History history = killedInTheSnapshotAndInTheStream(Stack.atLeastOnce());

        history.assertNothingLost();
        // The first kill came after more than 400 rows: starting over would repeat most of them.
        assertThat(history.snapshottedAgain()).isLessThan(250);
    }

    private History killedInTheSnapshotAndInTheStream(Worker worker) {
        try (Table table = tableOf(ROWS);
                Pipeline pipeline = new Pipeline(worker, table, Pipeline.SLOW_SNAPSHOT)) {
            // From its first row on, the connector has a position, and owes us every write.
            pipeline.awaitSnapshotted(1);
            try (Writers writers = Writers.countable(table, ROWS)) {
                pipeline.awaitSnapshotted(400);
                pipeline.awaitStored();
                worker.kill();
                assertThat(pipeline.snapshotted())
                        .as("rows snapshotted at the kill")
                        .isLessThan(ROWS * 3 / 4);
                worker.restart();
                pipeline.awaitMore(50);
                pipeline.hurry();
                awaitSnapshotEnd(pipeline, writers);
                // The hurried rows can all fit into one flush interval, which an at-least-once worker may rightly
                // repeat.
                pipeline.awaitMore(50);
                pipeline.awaitStored();

                pipeline.awaitMore(50);
                worker.restart();
                pipeline.awaitMore(50);
                writers.stop();
                return new History(pipeline.settled(), writers, table);
            }
        }
    }

    private static void awaitSnapshotEnd(Pipeline pipeline, Writers writers) {
        pipeline.connector.await("the snapshot's end", () -> {
            Map<String, JsonNode> byName = new HashMap<>();
            pipeline.topic
                    .replay()
                    .values()
                    .forEach(row -> byName.put(row.path("name").asText(), row));
            return Rows.initial(ROWS).stream()
                    .map(row -> (String) row.get("name"))
                    .allMatch(name -> byName.containsKey(name) || writers.touched(name));
        });
    }

    @Test
    protected void anIdlePositionStaysFresh() {
        try (Table table = tableOf(3);
                Pipeline pipeline = new Pipeline(Stack.atLeastOnce(), table, Map.of())) {
            assumeNot(Limit.NO_FEED, table);
            pipeline.awaitReplayEqualsTable();

            for (int round = 0; round < 2; round++) {
                int heartbeats = pipeline.status.messages().size();
                Predicate<JsonNode> passed = table.writeElsewhere();
                pipeline.connector.await(
                        "a heartbeat", () -> pipeline.status.messages().size() > heartbeats);
                pipeline.connector.await("a fresh position", () -> passed.test(pipeline.connector.offsets()));
            }

            assertThat(pipeline.topic.messages()).hasSize(3);
            assertThat(pipeline.status.messages()).isNotEmpty().allMatch(message -> message.key() != null);
        }
    }

    @Test
    protected void schemasOnlyGrowAcrossARestartAndNoValueIsBentToFit() {
        long big = (1L << 53) + 1;
        Map<String, String> embeddedSchemas = Map.of(
                "value.converter", "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable", "true");
        try (Table table = newTable()) {
            table.insert(List.of(Map.of("name", "a", "version", 0L, "price", 5L)));
            try (Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, embeddedSchemas)) {
                pipeline.awaitReplayEqualsTable();
                table.replace(Map.of("name", "a", "version", 1L, "price", big, "colour", "red"));
                pipeline.awaitReplayEqualsTable();

                // After this, no sample of the table could tell what the schema had been.
                pipeline.connector.stop();
                table.replace(Map.of("name", "a", "version", 2L, "price", "free", "added", true));
                pipeline.connector.resume();
                pipeline.awaitReplayEqualsTable();

                List<Message> messages = pipeline.topic.messages();
                assertThat(messages).hasSize(3);
                assertThat(rowFields(messages.get(1))).startsWith(rowFields(messages.get(0)));
                assertThat(rowFields(messages.get(2))).startsWith(rowFields(messages.get(1)));
                assertThat(rowFields(messages.get(2)))
                        .isNotEmpty()
                        .allMatch(field -> field.path("optional").asBoolean())
                        .extracting(field -> field.path("field").asText())
                        .contains("colour", "added");
                assertThat(messages.get(1).after().valueStream().map(JsonNode::asText))
                        .contains(Long.toString(big));
                assertThat(messages.get(2).after().path("price__string").asText())
                        .isEqualTo("free");
            }
        }
    }

    private static JsonNode[] rowFields(Message message) {
        return message.schema()
                .path("fields")
                .valueStream()
                .filter(field -> field.path("field").asText().equals("after"))
                .flatMap(after -> after.path("fields").valueStream())
                .toArray(JsonNode[]::new);
    }

    @Test
    protected void aLostPositionStopsTheTaskWithItsCauseAndAFixThatWorks() {
        try (Table table = newTableWithShortHistory()) {
            assumeNot(Limit.NO_LOST_POSITIONS, table);
            table.insert(Rows.initial(3));
            try (Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, Map.of("errors.tolerance", "all"))) {
                pipeline.awaitReplayEqualsTable();
                pipeline.settled();
                pipeline.connector.stop();
                int sent = pipeline.topic.messages().size();
                table.insert(List.of(Map.of("name", "in the gap", "version", 1L)));
                table.purge(List.of(Rows.name(1)));
                List<String> causeAndFix = table.losePosition();
                table.insert(List.of(Map.of("name", "after the gap", "version", 2L)));

                pipeline.connector.resume();
                assertThat(pipeline.connector.awaitFailure()).contains(causeAndFix);
                assertThat(pipeline.topic.messages()).hasSize(sent);

                pipeline.whileStopped(pipeline.connector::resetOffsets);
                pipeline.awaitReplayEqualsTable();
            }
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void aLostPositionIsAnnouncedAndRepairedByASnapshotIfAsked(boolean exactlyOnce) {
        try (Table table = newTableWithShortHistory()) {
            assumeNot(Limit.NO_LOST_POSITIONS, table);
            try (Disruptions disruptions =
                    new Disruptions(table, exactlyOnce, Map.of("on.position.lost", "snapshot"))) {
                disruptions.lostPosition(false);
                disruptions.lostPosition(true);
            }
        }
    }

    @Test
    protected void replayEqualsTheTableAfterEveryDisruptionOnAnExactlyOnceWorker() {
        try (Table table = newTable()) {
            disruptInEveryWay(table, true);
        }
    }

    @Test
    @Tag("slow")
    protected void replayEqualsTheTableAfterEveryDisruptionOnAnAtLeastOnceWorker() {
        try (Table table = newTable()) {
            disruptInEveryWay(table, false);
        }
    }

    /** The kill comes amid a drop's deletes, or amid a sweep's where tables can't be dropped. */
    private static void disruptInEveryWay(Table table, boolean exactlyOnce) {
        boolean drops = !table.limits().contains(Limit.NO_DROPS);
        try (Disruptions disruptions = new Disruptions(table, exactlyOnce, Map.of())) {
            if (!table.limits().contains(Limit.NO_RENAMES)) {
                disruptions.renames();
            }
            disruptions.offsetReset(!drops);
            disruptions.snapshotAgain();
            disruptions.exclusion();
            if (drops) {
                disruptions.dropAndSmallerRestore();
            }
            disruptions.unreportedDeletes();
            ChangedSettings.withoutKills(disruptions.pipeline).changeEach();
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void aSweepGoesOnAfterAKill(boolean exactlyOnce) {
        // Without drops, the long scenario has its kill in a sweep.
        disrupt(exactlyOnce, disruptions -> disruptions.offsetReset(true), Limit.NO_DROPS);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void killsDoNotSpoilAnInclusion(boolean exactlyOnce) {
        disrupt(exactlyOnce, Disruptions::exclusionWithKills);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void killsDoNotSpoilSnapshotAgain(boolean exactlyOnce) {
        disrupt(exactlyOnce, Disruptions::snapshotAgainWithKills);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void killsDoNotSpoilChangesOfSettings(boolean exactlyOnce) {
        disrupt(
                exactlyOnce,
                disruptions -> ChangedSettings.withKills(disruptions.pipeline).changeEach());
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void killsDoNotSpoilRenames(boolean exactlyOnce) {
        disrupt(exactlyOnce, Disruptions::renamesWithKills, Limit.NO_RENAMES);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void killsDoNotSpoilAComparison(boolean exactlyOnce) {
        disrupt(exactlyOnce, Disruptions::unreportedDeletesWithKill);
    }

    private void disrupt(boolean exactlyOnce, Consumer<Disruptions> scenario, Limit... obstacles) {
        try (Table table = newTable()) {
            List.of(obstacles).forEach(limit -> assumeNot(limit, table));
            try (Disruptions disruptions = new Disruptions(table, exactlyOnce, Map.of())) {
                scenario.accept(disruptions);
            }
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    protected void withoutKafkaATaskStopsBeforeItsTopicGoesWrongAndBothFixesWork(boolean exactlyOnce) {
        try (Table table = newTable()) {
            assumeNot(Limit.NO_FEED, table);
            WithoutKafka.stopAndFix(exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce(), table);
        }
    }

    @Test
    @Tag("slow")
    protected void aTagOfSnapshotAgainSnapshotsTheTableOnce() {
        try (Table table = tableOf(20);
                Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, Map.of())) {
            pipeline.awaitSnapshotted(20);
            pipeline.connector.patch(Map.of("snapshot.again", pipeline.tableName() + ":monday"));
            pipeline.awaitSnapshotted(40);
            pipeline.connector.stop();
            pipeline.connector.resume();
            // A third snapshot would have begun before the first write's arrival, and ended before the second's.
            pipeline.settled();
            pipeline.settled();

            assertThat(pipeline.snapshotted()).isEqualTo(40);
        }
    }

    @Test
    protected void nothingIsWrittenToTheSource() {
        try (Table table = tableOf(200)) {
            Object before = table.footprint();
            try (Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, Map.of("snapshot.chunk.rows", "50"))) {
                pipeline.awaitReplayEqualsTable();
                pipeline.connector.stop();
                int heartbeats = pipeline.status.messages().size();
                pipeline.connector.resume();
                pipeline.connector.await(
                        "heartbeats", () -> pipeline.status.messages().size() > heartbeats + 1);
                pipeline.connector.stop();
            }
            assertThat(table.footprint()).isEqualTo(before);

            table.update(Rows.name(0), Map.of("version", 1L));
            assertThat(table.footprint()).as("the footprint after a write").isNotEqualTo(before);
        }
    }

    @Test
    protected void debeziumsExtractNewRecordStateEndsWithTheRightTable() {
        Map<String, String> unwrap = Map.of(
                "transforms",
                "unwrap",
                "transforms.unwrap.type",
                "io.debezium.transforms.ExtractNewRecordState",
                // By default it leaves a delete its schema, which JsonConverter writes as the text null.
                "transforms.unwrap.delete.tombstone.handling.mode",
                "delete-to-tombstone");
        try (Table table = tableOf(100);
                Pipeline pipeline = new Pipeline(Stack.exactlyOnce(), table, unwrap)) {
            pipeline.connector.await(
                    "the snapshot", () -> pipeline.topic.messages().size() >= 100);
            try (Writers writers = Writers.ofEveryKind(table, 100)) {
                writers.awaitMore(150);
            }

            List<Rows.Content> expected = Rows.of(table);
            pipeline.connector.awaitAsserted("flat rows to equal the table", () -> {
                Map<String, Message> last = new HashMap<>();
                pipeline.topic.messages().forEach(message -> last.put(message.key(), message));
                List<JsonNode> rows = new ArrayList<>();
                last.values().stream().filter(message -> !message.isTombstone()).forEach(row -> rows.add(row.json()));
                assertThat(Rows.differences(expected, Rows.of(rows))).isEmpty();
            });
        }
    }

    private static void assumeNot(Limit limit, Table table) {
        assumeFalse(table.limits().contains(limit), limit.name());
    }

    private Table tableOf(int rows) {
        Table table = newTable();
        table.insert(Rows.initial(rows));
        return table;
    }
}
