package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A busy inventory, followed from its beginning while its partitions, the tasks and the worker come and go. */
class GroceryIT {
    private static final String MARK = "cosmos.delete.when=ttl";

    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer inventory = database.container("inventory", 2, "/type");
    private final Container partitions = inventory.standIn();

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    @Tag("slow")
    void byOneTaskAndThenSeveralThroughSplitsMergesAndAKill() {
        Worker worker = Stack.exactlyOnce();
        try (Shoppers shoppers = new Shoppers(inventory, 800);
                Followed store = new Followed(worker, database, MARK, Followed.JSON, "snapshot.chunk.rows=30")) {
            store.await(100);
            partitions.split(0);
            store.await(900);

            // The children of a split go to different tasks.
            store.connector.patch(Map.of("tasks.max", "4"));
            store.connector.awaitTasks(3);
            partitions.split(2);
            store.connector.awaitTasks(4);
            store.awaitMore(30);

            worker.kill();
            partitions.merge(1);
            partitions.split(0);
            worker.restart();
            store.awaitMore(100);
            store.connector.patch(Map.of("tasks.max", "2"));
            store.connector.awaitTasks(2);
            store.awaitMore(30);
            shoppers.stop();

            store.awaitReplayEquals(inventory);
            assertNothingRepeatedOrReordered(store.rows.messages());
        }
    }

    @Test
    @Tag("slow")
    void asTypedRecordsByOneTaskThroughASplitAndAKill() {
        Worker worker = Stack.exactlyOnce();
        try (Shoppers shoppers = new Shoppers(inventory, 800);
                Followed store = new Followed(worker, database, MARK, "tasks.max=3", "start.from=earliest")) {
            store.await(850);
            partitions.split(1);
            worker.restart();
            store.awaitMore(100);
            shoppers.stop();

            store.awaitReplayEquals(inventory);
            assertNothingRepeatedOrReordered(store.rows.messages());
            // A growing schema has one writer.
            assertThat(store.connector.status().tasks()).hasSize(1);
        }
    }

    @Test
    @Tag("slow")
    void anAtLeastOnceWorkerLosesNothingThroughSplitsAndAKill() {
        Worker worker = Stack.atLeastOnce();
        try (Shoppers shoppers = new Shoppers(inventory, 800);
                Followed store = new Followed(worker, database, MARK, "schema.frozen=true", "tasks.max=3")) {
            store.await(850);
            partitions.split(1);
            store.connector.awaitTasks(3);
            partitions.split(0);
            worker.restart();
            store.awaitMore(100);
            shoppers.stop();

            store.awaitReplayEquals(inventory);
        }
    }

    @Test
    void aThrottledOrSilentRangeDoesNotHoldUpTheOthersAndFaultsAreRetried() {
        partitions.split(0);
        List<String> ranges = partitions.partitionIds();
        try (Shoppers shoppers = new Shoppers(inventory, 200);
                Followed store = new Followed(Stack.exactlyOnce(), database, MARK)) {
            store.await(220);
            // A range that is still being snapshotted has a second request under way, beside its feed's.
            store.connector.await(
                    "the snapshots' end",
                    () -> store.connector
                                    .offsets()
                                    .valueStream()
                                    .map(entry -> entry.path("offset"))
                                    .filter(offset -> offset.has("position")
                                            && Stream.of("successors", "waiting", "copying")
                                                    .noneMatch(offset::has))
                                    .count()
                            == ranges.size());
            try (Fault throttled = database.inject(Fault.throttle(Duration.ofSeconds(1))
                            .on(request -> ranges.get(0).equals(request.rangeId())));
                    Fault silent = database.inject(
                            Fault.hang().on(request -> ranges.get(1).equals(request.rangeId())))) {
                store.connector.await("both faults", () -> throttled.hits() > 0 && silent.hits() > 0);
                store.awaitMore(25);
                assertThat(silent.hits())
                        .as("requests, before the first times out")
                        .isOne();
            }
            for (Fault fault : List.of(
                    Fault.status(408, 0),
                    Fault.status(410, 1007),
                    Fault.status(500, 0),
                    Fault.status(503, 0),
                    Fault.cut())) {
                database.inject(fault.on(request -> request.isFeedRead()).times(2));
                store.connector.await("a fault", () -> fault.hits() == 2);
            }
            shoppers.stop();

            store.awaitReplayEquals(inventory);
            assertNothingRepeatedOrReordered(store.rows.messages());
        }
    }

    /** Only an item that is written between the start and its snapshot may be both a row and an update. */
    private static void assertNothingRepeatedOrReordered(List<Message> messages) {
        Map<String, Message> last = new HashMap<>();
        Map<String, Message> lastWithValue = new HashMap<>();
        for (Message message : messages) {
            Message before = last.put(message.key(), message);
            assertThat(message.isTombstone())
                    .as("%s after %s", message, before)
                    .isEqualTo(before != null && before.op().equals("d"));
            Message earlier = message.isTombstone() ? null : lastWithValue.put(message.key(), message);
            if (earlier != null) {
                boolean rowAndUpdate = earlier.op().equals("r") != message.op().equals("r");
                assertThat(version(message))
                        .as("%s after %s", message, earlier)
                        .isGreaterThanOrEqualTo(version(earlier) + (rowAndUpdate ? 0 : 1));
            }
        }
    }

    private static long version(Message message) {
        return (message.op().equals("d") ? message.before() : message.after())
                .path("version")
                .asLong();
    }
}
