package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Request;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Containers that come, go and are chosen, and where their feeds start. */
class CosmosContainersIT {
    private final TestDatabase database = TestAccount.best().newDatabase();

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    void newAndNewlyIncludedContainersAreSnapshottedAndOneIsSnapshottedAgainOnRequest() {
        TestContainer orders = withItem("orders", "order");
        withItem("order-leases", "lease");
        withItem("stock", "stock");
        try (Followed followed = new Followed(
                Stack.exactlyOnce(), database, "cosmos.include=order*", "cosmos.exclude=*leases", "tasks.max=2")) {
            followed.await(1);
            withItem("order-lines", "line");
            followed.await(2);
            followed.connector.awaitTasks(2);
            followed.connector.patch(Map.of("cosmos.include", "order*, " + database.name() + ".stock"));
            followed.await(3);
            followed.connector.patch(Map.of("snapshot.again", "orders:1"));
            followed.await(4);
            // A range that began its snapshot later would send the next item as a row too.
            followed.connector.await(
                    "two snapshots of both ranges",
                    () -> followed.notices("snapshot-done").stream()
                                    .filter("orders"::equals)
                                    .count()
                            == 4);
            followed.connector.stop();
            orders.upsert("{'id':'last'}");
            followed.connector.resume();

            assertThat(summary(followed.await(5)))
                    .containsExactlyInAnyOrder("r order", "r line", "r stock", "r order", "u last");
        }
    }

    @Test
    void aStartFromNowIsStoredAtOnceAndALaterContainerIsReadWhole() {
        TestContainer old = withItem("old", "before");
        try (Followed followed = new Followed(Stack.atLeastOnce(), database, "start.from=now").awaitStart()) {
            followed.connector.stop();
            old.upsert("{'id':'while stopped'}");
            withItem("young", "first");
            followed.connector.resume();

            assertThat(followed.await(2))
                    .extracting(message -> message.after().path("id").asText())
                    .containsExactlyInAnyOrder("while stopped", "first");
        }
    }

    @Test
    void theFirstContainerIsReadWholeThoughItCameDuringAStop() {
        try (Followed followed = new Followed(Stack.exactlyOnce(), database, "start.from=now")) {
            followed.awaitStatus("no-tables");
            followed.connector.await(
                    "its beginning to be stored",
                    () -> !followed.connector.offsets().isEmpty());
            followed.connector.stop();
            followed.connector.resume();
            followed.connector.await(
                    "a second notice", () -> followed.notices("no-tables").size() == 2);
            followed.connector.stop();
            nextSecond();
            withItem("young", "first");
            nextSecond();
            followed.connector.resume();

            assertThat(summary(followed.await(1))).containsExactly("r first");
        }
    }

    @Test
    void aConnectorThatStartsAgainBeforeItsFirstOffsetGivesTheSameTaskConfigs() {
        withItem("items", "a");
        List<Map<String, String>> first = taskConfigs();

        assertThat(taskConfigs()).hasSize(1).isEqualTo(first);
    }

    @Test
    void anOldContainerThatIsIncludedLaterStartsFromNow() {
        withItem("first", "a");
        nextSecond();
        TestContainer second = withItem("second", "before");
        try (Followed followed =
                new Followed(Stack.exactlyOnce(), database, "start.from=now", "cosmos.include=first").awaitStart()) {
            followed.connector.patch(Map.of("cosmos.include", "first, second"));
            followed.connector.await(
                    "its start", () -> followed.connector.offsets().toString().contains("/second#"));
            second.upsert("{'id':'after'}");

            assertThat(summary(followed.await(1))).containsExactly("u after");
        }
    }

    private List<Map<String, String>> taskConfigs() {
        CosmosDbSourceConnector connector = new CosmosDbSourceConnector();
        Map<String, String> config = database.config("name=again", "topic.prefix=again", "operations=create,update");
        LocalTask task = new LocalTask(connector, config, new LocalTask.Offsets());
        try (task) {
            return connector.taskConfigs(1);
        }
    }

    @Test
    void aStartFromATime() {
        TestContainer items = withItem("items", "before");
        Instant time = nextSecond();
        items.upsert("{'id':'after'}");
        try (Followed followed = new Followed(Stack.exactlyOnce(), database, "start.from=time", "start.time=" + time)) {
            followed.await(1);
            items.upsert("{'id':'last'}");

            assertThat(summary(followed.await(2))).containsExactlyInAnyOrder("u after", "u last");
        }
    }

    @Test
    void aDropIsAnnouncedOnceAndTheOtherContainersGoOn() {
        TestContainer doomed = withItem("doomed", "a");
        TestContainer kept = withItem("kept", "b");
        try (Followed followed = new Followed(Stack.exactlyOnce(), database)) {
            followed.await(2);
            doomed.drop();
            followed.awaitStatus("drop");
            followed.connector.await(
                    "its splits to end",
                    () -> !followed.connector.taskConfigs().toString().contains("doomed"));
            kept.upsert("{'id':'c'}");

            followed.awaitReplayEquals(kept);
            assertThat(followed.notices("drop")).containsExactly("doomed");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDropDuringAStopIsNotMissedAndALeftOutContainerIsNoDrop(boolean exactlyOnce) {
        TestContainer doomed = withItem("doomed", "a");
        withItem("kept", "b");
        withItem("left", "c");
        try (Followed followed =
                new Followed(exactlyOnce ? Stack.exactlyOnce() : Stack.atLeastOnce(), database, "on.drop=fail")) {
            followed.await(3);
            followed.connector.stop();
            doomed.drop();
            followed.connector.patch(Map.of("cosmos.exclude", "left"));
            followed.connector.resume();

            assertThat(followed.connector.awaitFailure()).contains("doomed was dropped", "on.drop=fail");
            Wait.forThis("the failure to outlast discoveries")
                    .during(Duration.ofSeconds(3))
                    .until(() -> followed.connector.status().failure().isPresent());

            followed.connector.stop();
            followed.connector.patch(Map.of("on.drop", "truncate"));
            followed.connector.resume();
            followed.awaitStatus("was dropped");

            assertThat(followed.notices("drop")).containsExactly("doomed");
            // Each of the two feed ranges truncates behind its own last row, which may come after the other's
            // truncation.
            String topic = followed.prefix + "." + database.name() + ".doomed";
            followed.connector.awaitAsserted(
                    "the truncations",
                    () -> assertThat(followed.rows.messages())
                            .filteredOn(message -> message.op().equals("t"))
                            .extracting(Message::topic)
                            .containsExactly(topic, topic));
            followed.connector.await(
                    "its splits to end",
                    () -> !followed.connector.taskConfigs().toString().contains("doomed"));
        }
    }

    @Test
    void aSuccessorThatIsDroppedBeforeItsStartIsPinnedLeavesNoRows() {
        TestContainer first = withItem("items", "old");
        try (Followed followed = new Followed(Stack.exactlyOnce(), database)) {
            followed.await(1);
            followed.connector.stop();
            first.drop();
            TestContainer second = withItem("items", "new");
            try (Fault unavailable = database.inject(Fault.status(503, 0).on(Request::isFeedRead))) {
                followed.connector.resume();
                followed.connector.await("the search for a new position", () -> unavailable.hits() > 0);
                second.drop();
            }

            followed.connector.await("the drop", () -> followed.notices("drop").contains("items"));
            followed.connector.await("the deletes", () -> followed.rows.replay().isEmpty());
        }
    }

    @Test
    void aDivisionThatMovesNoWorkRestartsNoTask() {
        TestContainer items = withItem("items", "a");
        try (Followed followed = new Followed(Stack.exactlyOnce(), database, "tasks.max=4")) {
            followed.await(1);

            Wait.forThis("discoveries to pass")
                    .during(Duration.ofSeconds(3))
                    .untilAsserted(
                            () -> assertThat(followed.connector.taskConfigs().toString())
                                    .doesNotContain("#"));
            items.upsert("{'id':'b'}");
            assertThat(summary(followed.await(2))).containsExactly("r a", "u b");
            assertThat(followed.notices("tables")).hasSize(1);
        }
    }

    private TestContainer withItem(String name, String id) {
        TestContainer container = database.container(name, 2, "/id");
        container.upsert("{'id':'" + id + "'}");
        return container;
    }

    /** Cosmos DB's times are whole seconds. */
    private static Instant nextSecond() {
        Instant next = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        Wait.forThis("the next second").until(() -> Instant.now().isAfter(next));
        return next;
    }

    private static List<String> summary(List<Message> messages) {
        return messages.stream()
                .map(message -> message.op() + " " + message.after().path("id").asText())
                .toList();
    }
}
