package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Connector;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Mongod;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.rig.WorkerSpec;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** More than one worker, and more than one member. */
@Tag("slow")
class FailoverIT {
    @Test
    void killingOneOfTwoWorkersMovesItsTasksWithNothingLostOrRepeated() {
        killOneOfTwoWorkers(
                List.of("a", "b", "c", "d", "e", "f"),
                "mongodb.streams",
                database -> "4",
                Churn::assertEachChangeCameOnce);
    }

    /** @param value of the setting that gives four splits, by the database's name */
    static void killOneOfTwoWorkers(
            List<String> collections, String setting, UnaryOperator<String> value, BiConsumer<Churn, Capture> check) {
        int rows = 2400 / collections.size();
        WorkerSpec group = Worker.on(Stack.broker()).exactlyOnce();
        try (Worker survivor = group.start();
                Worker victim = group.start();
                Capture capture = new Capture()) {
            collections.forEach(collection -> capture.fill(collection, rows));
            capture.start(
                    survivor,
                    setting,
                    value.apply(capture.name),
                    "tasks.max",
                    "4",
                    "snapshot.chunk.rows",
                    "5",
                    "snapshot.max.rows.per.second",
                    "5");
            capture.connector.awaitTasks(4);
            capture.connector.await(
                    "tasks on both",
                    () -> capture.connector.status().tasks().stream()
                                    .map(Connector.State::workerId)
                                    .distinct()
                                    .count()
                            == 2);
            capture.awaitStream();
            try (Churn churn = new Churn(capture, collections, rows)) {
                churn.awaitMore(100);
                victim.kill();
                Wait.forThis("all tasks on the survivor")
                        .ignoreExceptions()
                        .until(() -> capture.connector.status().allAre("RUNNING")
                                && capture.connector.status().tasks().stream()
                                        .allMatch(task -> task.workerId().equals(survivor.id())));
                churn.awaitMore(100);
                assertThat(capture.status("snapshot-done")).hasSizeLessThan(collections.size());
                capture.connector.patch(
                        Capture.settings("snapshot.max.rows.per.second", "0", "snapshot.chunk.rows", "100"));
                check.accept(churn, capture);
            }
        }
    }

    @Test
    void secondariesServeTheChunksAndAnElectionLosesNothing() {
        try (MongoDeployment set = MongoDeployment.own().replicaSet(3);
                Capture capture = new Capture(set)) {
            capture.fill("rows", 600);
            Mongod primary = set.primary();
            set.processes()
                    .forEach(member -> profile(
                            member,
                            capture.name,
                            database ->
                                    database.runCommand(bson("{profile: 2}")).size()));
            capture.start(
                    "mongodb.uri",
                    set.uri() + "&readPreference=secondary",
                    "snapshot.chunk.rows",
                    "20",
                    "snapshot.max.rows.per.second",
                    "20");
            try (Churn churn = new Churn(capture, List.of("rows"), 600)) {
                capture.connector.await("some rows", () -> capture.count("rows", "r") > 60);
                Map<Boolean, Long> chunks = set.processes().stream()
                        .collect(Collectors.partitioningBy(
                                primary::equals,
                                Collectors.summingLong(member -> profile(
                                        member,
                                        capture.name,
                                        database -> database.getCollection("system.profile")
                                                .countDocuments(bson("{'command.find': 'rows'}"))))));
                assertThat(chunks.get(true)).as("chunks from the primary").isZero();
                assertThat(chunks.get(false)).as("chunks from secondaries").isPositive();

                capture.admin("{replSetStepDown: 60, secondaryCatchUpPeriodSecs: 30}");
                churn.awaitMore(50);
                assertThat(set.primary()).isNotSameAs(primary);
                churn.assertEachChangeCameOnce(capture);
            }
        }
    }

    private static long profile(Mongod member, String database, ToLongFunction<MongoDatabase> command) {
        try (MongoClient client = member.connect()) {
            return command.applyAsLong(client.getDatabase(database).withReadPreference(ReadPreference.nearest()));
        }
    }
}
