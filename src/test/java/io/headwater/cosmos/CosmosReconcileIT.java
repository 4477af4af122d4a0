package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What no feed reports, with each range of a container in a task of its own. */
class CosmosReconcileIT {
    private final TestDatabase database = TestAccount.standIn().newDatabase();

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    void aComparisonFindsDeletesAndExpiredMarksAndSendsNothingElse() {
        TestContainer items = filled(database.container("items", 3, "/k"), 1, 200);
        try (Followed followed = inTasks(Stack.exactlyOnce(), "reconcile.interval=2s", "cosmos.delete.when=ttl")) {
            followed.awaitReplayEquals(items);
            followed.connector.stop();
            int sent = followed.rows.messages().size();
            items.items().stream().limit(50).forEach(items::delete);
            items.upsert(items.items().get(0).put("ttl", 1));
            Wait.forThis("the marked item to expire").until(() -> items.items().size() == 149);
            followed.connector.resume();

            followed.awaitReplayEquals(items);
            int done = followed.notices("reconcile-done").size();
            followed.connector.await(
                    "further comparisons",
                    () -> followed.notices("reconcile-done").size() >= done + 6);
            List<Message> repairs = followed.rows.messages().stream().skip(sent).toList();
            assertThat(repairs).hasSize(2 * 51);
            assertThat(repairs)
                    .filteredOn(message -> message.value() != null)
                    .hasSize(51)
                    .allSatisfy(delete -> {
                        assertThat(delete.op()).isEqualTo("d");
                        assertThat(delete.json().at("/before/k").asText())
                                .isEqualTo(delete.json().at("/before/id").asText());
                    });
        }
    }

    @Tag("slow")
    @Test
    void comparisonsKeepToTheCapOnRequestUnits() {
        TestContainer items = filled(database.container("items", 1, "/k"), 1, 400);
        try (Followed followed = new Followed(
                Stack.atLeastOnce(), database, Followed.JSON, "reconcile.interval=1s", "cosmos.max.ru.per.second=50")) {
            followed.awaitReplayEquals(items);
            int earlier = database.log().size();
            int done = followed.notices("reconcile-done").size();
            followed.connector.await(
                    "two whole comparisons",
                    () -> followed.notices("reconcile-done").size() >= done + 3);

            FeedCharge charge =
                    FeedCharge.of(database.log().stream().skip(earlier).toList());
            assertThat(charge.requestUnits()).isBetween(150.0, 50 * (charge.seconds() + 1.5));
        }
    }

    /** Cosmos DB looks no row up, so an item that the comparison forgot in the kill would be deleted. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aComparisonGoesOnAfterAKill(boolean exactlyOnce) {
        Worker worker = exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce();
        TestContainer items = filled(database.container("items", 1, "/k"), 1, 400);
        try (Followed followed =
                new Followed(worker, database, Followed.JSON, "reconcile.interval=1000h", "heartbeat.interval=500ms")) {
            followed.awaitReplayEquals(items);
            followed.connector.await(
                    "the sweep", () -> !followed.notices("reconcile-done").isEmpty());
            List<ObjectNode> before = items.items();
            IntStream.range(0, 40).forEach(i -> items.delete(before.get(10 * i)));
            followed.connector.patch(Map.of(
                    "reconcile.interval", "1s", "snapshot.chunk.rows", "10", "snapshot.max.rows.per.second", "30"));
            followed.connector.await(
                    "some checkpoints",
                    () -> followed.notices("reconcile-progress").size() > 6);
            items.upsert("{'id':'before','k':'before','version':1}");
            followed.await(401);
            worker.kill();
            assertThat(followed.rows.replay()).hasSize(401);
            items.upsert("{'id':'meanwhile','k':'meanwhile','version':1}");
            worker.restart();

            followed.awaitStatus("goes on after");
            followed.awaitReplayEquals(items);
            assertThat(followed.rows.messages().stream()
                            .filter(Message::isTombstone)
                            .map(Message::key)
                            .distinct())
                    .hasSize(40);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aContainerThatComesBackIsADropAndANewTable(boolean exactlyOnce) throws InterruptedException {
        TestContainer items = filled(database.container("items", 3, "/k"), 1, 200);
        try (Followed followed = inTasks(exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce())) {
            followed.awaitReplayEquals(items);

            // While it runs, with the other hash.
            items.drop();
            items = filled(database.container("items", 2, PartitionKeyDefinitionVersion.V1, "/k"), 2, 150);
            followed.awaitReplayEquals(items);
            assertThat(followed.notices("drop")).containsExactly("items");
            assertNoRowWasDeleted(followed, 2);

            // During a stop, with another partition key and more partitions.
            followed.connector.stop();
            items.drop();
            items = filled(database.container("items", 5, "/k", "/version"), 3, 100);
            followed.connector.resume();
            followed.awaitReplayEquals(items);
            assertNoRowWasDeleted(followed, 3);

            // A restore, which keeps the rid.
            filled(items, 3, 100);
            followed.connector.await(
                    "the updates",
                    () -> followed.rows.replay().size() == 100
                            && followed.rows.messages().stream()
                                            .filter(row -> row.value() != null
                                                    && row.op().equals("u"))
                                            .count()
                                    >= 100);
            followed.connector.stop();
            items.items().stream().limit(60).forEach(items::delete);
            TestAccount.standIn().gateway().database(database.name()).restoreContainer("items");
            followed.connector.resume();
            followed.awaitReplayEquals(items);

            // For good, and then again once its splits have ended.
            items.drop();
            followed.connector.await("the deletes", () -> followed.rows.replay().isEmpty());
            followed.connector.await(
                    "its splits to end",
                    () -> !followed.connector.taskConfigs().toString().contains("/items"));
            followed.awaitReplayEquals(filled(database.container("items", 1, "/id"), 4, 20));
        }
    }

    private Followed inTasks(Worker worker, String... settings) {
        Followed followed = new Followed(
                worker,
                database,
                Stream.concat(Stream.of(Followed.JSON, "tasks.max=3"), Stream.of(settings))
                        .toArray(String[]::new));
        followed.connector.awaitTasks(3);
        return followed;
    }

    private static TestContainer filled(TestContainer container, int version, int items) {
        IntStream.range(0, items)
                .forEach(i -> container.upsert("{'id':'i" + i + "','k':'i" + i + "','version':" + version + "}"));
        return container;
    }

    private static void assertNoRowWasDeleted(Followed followed, int version) {
        Set<String> sent = new HashSet<>();
        for (Message message : followed.rows.messages()) {
            if (message.value() == null) {
                assertThat(sent).doesNotContain(message.key());
            } else if (message.after().path("version").asInt() == version) {
                sent.add(message.key());
            }
        }
    }
}
