package io.headwater.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.PromisedContainer;
import io.headwater.cosmos.TestAccount;
import io.headwater.mongodb.PromisedCollection;
import io.headwater.neo4j.PromisedLabel;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Plugins;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * One exactly-once worker goes from the last release to the built zip, beside writers. It runs each feed twice: once in the
 * middle of a snapshot, and once past it.
 */
@Tag("slow")
class UpgradeIT {
    private static final List<Case> CASES = new ArrayList<>();
    private static Worker worker;

    @BeforeAll
    static void upgrade() {
        Path plugin = Plugins.released();
        worker = Worker.on(Stack.broker())
                .exactlyOnce()
                .headwater(plugin)
                .property("key.converter.schemas.enable", "true")
                .property("value.converter.schemas.enable", "true")
                .launch();
        Map<String, Supplier<Table>> feeds = Map.of(
                "MongoDB", () -> new PromisedCollection(MongoDeployment.shared()),
                "Cosmos DB, all versions", () -> new PromisedContainer(TestAccount.withAllVersions(), "all-versions"),
                "Cosmos DB, latest version", () -> new PromisedContainer(TestAccount.best(), "latest"),
                "Neo4j", () -> new PromisedLabel(Neo4jServer.shared()));
        for (Phase phase : Phase.values()) {
            feeds.forEach((feed, table) -> CASES.add(new Case(feed, table.get(), phase)));
        }
        worker.awaitReady();
        for (Phase phase : Phase.values()) {
            List<Case> cases = CASES.stream().filter(one -> one.phase == phase).toList();
            cases.forEach(Case::start);
            cases.forEach(Case::awaitPhase);
        }
        CASES.forEach(Case::startWriters);
        CASES.forEach(Case::awaitChange);

        worker.program().stop();
        CASES.forEach(Case::noteReleasedRecords);
        Plugins.upgrade(plugin);
        worker.restart();
        CASES.forEach(Case::awaitChange);
        // Of the changelog's upgrade steps, only the first applies to these configs. The rate only shortens the test.
        Map<String, String> step =
                Map.of(Pipeline.KAFKA, Stack.broker().bootstrapServers(), "snapshot.max.rows.per.second", "100");
        CASES.stream()
                .sorted(Comparator.comparing(one -> one.phase != Phase.SNAPSHOT))
                .forEach(one -> one.pipeline.connector.patch(step));
    }

    @ParameterizedTest
    @FieldSource("CASES")
    void nothingIsLostOrRepeatedAndKeysAndSchemasGoOn(Case upgraded) {
        List<Message> messages = upgraded.finish();
        History history = new History(messages, upgraded.writers, upgraded.table);
        Map<Boolean, List<Message>> byRelease = messages.stream()
                .filter(message -> !message.isTombstone())
                .collect(Collectors.partitioningBy(message -> message.headers().containsKey("headwater.row")));
        List<Message> before = byRelease.get(false);
        List<Message> after = byRelease.get(true);

        assertAll(
                () -> assertThat(before).as("the release's records").hasSize(upgraded.releasedRecords),
                () -> assertThat(after.stream().anyMatch(message -> Case.isUntouched(message, upgraded.writers)))
                        .as("whether rows were snapshotted after the upgrade")
                        .isEqualTo(upgraded.phase == Phase.SNAPSHOT),
                history::assertNothingLost,
                history::assertNothingRepeatedOrReordered,
                () -> assertThat(history.snapshottedAgain())
                        .as("rows snapshotted again")
                        .isZero(),
                () -> assertSameKeys(messages),
                () -> assertOnlyOptionalFieldsAreAdded(before, after));
    }

    @AfterAll
    static void stop() {
        CASES.forEach(Case::stopWriters);
        CASES.forEach(Case::close);
        worker.close();
    }

    /** Since replay by the keys' bytes equals the table, no row that was sent on both sides has a second key either. */
    private static void assertSameKeys(List<Message> messages) {
        assertThat(messages.stream()
                        .map(message -> Json.parse(message.key()).get("schema"))
                        .distinct())
                .as("key schemas")
                .hasSize(1);
        assertThat(messages.stream()
                        .collect(Collectors.groupingBy(
                                Message::key, Collectors.mapping(Message::partition, Collectors.toSet()))))
                .allSatisfy((key, partitions) -> assertThat(partitions).hasSize(1));
    }

    private static void assertOnlyOptionalFieldsAreAdded(List<Message> before, List<Message> after) {
        Map<String, JsonNode> released = new HashMap<>();
        before.stream().map(Message::schema).distinct().forEach(schema -> released.putAll(fields("", schema)));
        assertThat(released).containsKey(".after.price");
        assertThat(after.stream().map(Message::schema).distinct()).isNotEmpty().allSatisfy(schema -> {
            Map<String, JsonNode> fields = fields("", schema);
            assertThat(fields).containsAllEntriesOf(released);
            fields.keySet().removeAll(released.keySet());
            assertThat(fields.values()).allMatch(field -> field.path("optional").asBoolean());
        });
    }

    /** Each field's type, name and optionality, by its path. */
    private static Map<String, JsonNode> fields(String path, JsonNode schema) {
        Map<String, JsonNode> fields = new HashMap<>();
        fields.put(path, schema.<ObjectNode>deepCopy().without("fields"));
        schema.path("fields")
                .forEach(field ->
                        fields.putAll(fields(path + "." + field.path("field").asText(), field)));
        return fields;
    }

    /** What the upgrade interrupts. The snapshots start last, and take a minute. */
    private enum Phase {
        STREAM(40),
        SNAPSHOT(600);

        final int rows;

        Phase(int rows) {
            this.rows = rows;
        }
    }

    /** Not {@link AutoCloseable}, since JUnit would close it after its own test, and so rebalance the others. */
    private static final class Case {
        /** Above the writers' versions. */
        private static final long PRICED = 1_000_000;

        final String feed;
        final Table table;
        final Phase phase;
        Pipeline pipeline;
        Writers writers;
        int releasedRecords;

        Case(String feed, Table table, Phase phase) {
            this.feed = feed;
            this.table = table;
            this.phase = phase;
            table.insert(Rows.initial(phase.rows));
        }

        static boolean isUntouched(Message message, Writers writers) {
            return message.after().path("version").asLong(-1) == 0
                    && !writers.touched(message.after().path("name").asText());
        }

        void start() {
            Map<String, String> settings = new HashMap<>(Map.of(
                    "snapshot.chunk.rows", "10",
                    "snapshot.max.rows.per.second", "10",
                    "topic.creation.default.partitions", "3"));
            settings.put(Pipeline.KAFKA, null);
            pipeline = new Pipeline(worker, table, settings);
            pipeline.connector.expectNewTaskConfigs();
        }

        /** From its first row on, the connector has a position, and owes every write. */
        void awaitPhase() {
            pipeline.awaitSnapshotted(phase == Phase.STREAM ? phase.rows : 1);
            table.insert(List.of(Map.of("name", "priced", "version", PRICED, "price", 5L)));
        }

        /** From here on only the stored schema knows that a price is a number. */
        void startWriters() {
            awaitVersion(PRICED);
            table.replace(Map.of("name", "priced", "version", PRICED + 1));
            writers = Writers.countable(table, phase.rows).pausing(Duration.ofMillis(400));
        }

        void noteReleasedRecords() {
            releasedRecords = (int) pipeline.topic.messages().stream()
                    .filter(message -> !message.isTombstone())
                    .count();
        }

        /** Waits for a write that is yet to be made. */
        void awaitChange() {
            long written = writers.versions().stream().max(Long::compare).orElse(0L);
            pipeline.connector.await(
                    this + " to send a change",
                    () -> pipeline.topic.messages().stream()
                            .map(message -> message.after().path("version").asLong())
                            .anyMatch(version -> version > written && version < PRICED));
        }

        List<Message> finish() {
            table.replace(Map.of("name", "priced", "version", PRICED + 2, "price", "free"));
            pipeline.connector.await("no work to be left", pipeline.connector::isIdle);
            awaitChange();
            stopWriters();
            return pipeline.settled();
        }

        void stopWriters() {
            if (writers != null) {
                writers.stop();
            }
        }

        void close() {
            if (pipeline != null) {
                pipeline.close();
            }
            table.close();
        }

        @Override
        public String toString() {
            return feed + " in its " + phase;
        }

        private void awaitVersion(long version) {
            pipeline.connector.await(
                    this + " to send version " + version,
                    () -> pipeline.topic.messages().stream()
                            .anyMatch(message -> message.after().path("version").asLong() == version));
        }
    }
}
