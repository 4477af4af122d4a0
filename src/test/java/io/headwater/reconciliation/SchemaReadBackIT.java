package io.headwater.reconciliation;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.audit.AuditProcess;
import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With {@code kafka.*}, rows wait for no offset commit, and a crash still changes no field's type. */
@Tag("slow")
class SchemaReadBackIT {
    private static Worker worker;

    /** While a test runs, this worker stores offsets only when a task stops. */
    @BeforeAll
    static void startWorker() {
        worker = Worker.on(Stack.broker())
                .property("offset.flush.interval.ms", "3600000")
                .start();
    }

    @AfterAll
    static void stopWorker() {
        worker.close();
    }

    @Test
    void fieldsKeepTheirTypesThroughACrashAndLoseThemInAReset() {
        try (Shop neverStored = new Shop();
                Shop onceStored = new Shop()) {
            neverStored.insert("rows", 1);
            onceStored.insert("rows", 1);
            Connector first = neverStored.start(worker);
            Connector second = onceStored.start(worker);
            neverStored.awaitLive(first, neverStored.topic("rows"), 1);
            onceStored.awaitLive(second, onceStored.topic("rows"), 1);
            second.stop();
            second.resume();
            second.await(
                    "the stored schema",
                    () -> !onceStored.status("schema-stored").isEmpty());

            setLate(neverStored, 5);
            setLate(onceStored, 5);
            awaitLatest(neverStored, first, "late", "5");
            awaitLatest(onceStored, second, "late", "5");
            assertThat(first.offsets()).isEmpty();
            assertThat(second.offsets().toString()).contains("\"schema\"").doesNotContain("late\\\"");

            worker.kill();
            setLate(neverStored, "text");
            setLate(onceStored, "text");
            worker.restart();
            awaitLatest(neverStored, first, "late__string", "text");
            awaitLatest(onceStored, second, "late__string", "text");

            // The worker now stores the latest fields, but the task does not live to say so.
            second.stop();
            second.resetOffsets();
            second.resume();
            awaitLatest(onceStored, second, "late", "text");

            first.stop();
            first.resume();
            first.await(
                    "the stored schema",
                    () -> !neverStored.status("schema-stored").isEmpty());
            first.stop();
            first.resetOffsets();
            first.resume();
            awaitLatest(neverStored, first, "late", "text");
        }
    }

    @Test
    void rowsFromNowDoNotWaitAndACrashDoesNotMoveTheirStart() {
        try (Shop shop = new Shop()) {
            shop.insert("rows", 1);
            Connector connector = shop.start(worker, "start.from=now");
            connector.await("the start", () -> !shop.status("start").isEmpty());
            shop.insert("rows", 2);
            shop.awaitLive(connector, shop.topic("rows"), 2);
            assertThat(connector.offsets()).isEmpty();

            worker.kill();
            shop.insert("rows", 3);
            worker.restart();
            connector.await("the next start", () -> shop.status("start").size() > 1);
            // A start that was read back waits for the offset commit, which a stop brings about.
            connector.stop();
            connector.resume();
            shop.awaitLive(connector, shop.topic("rows"), 2, 3);
        }
    }

    @Test
    void theAuditFindsASchemaThatIsNotStoredYet() {
        try (Shop shop = new Shop()) {
            shop.insert("rows", 1, 2);
            Connector connector = shop.start(worker);
            shop.awaitLive(connector, shop.topic("rows"), 1, 2);
            assertThat(AuditProcess.run(Stack.broker(), shop.config("name=" + shop.name))
                            .outcome())
                    .startsWith("2 equal, 0 missing, 0 extra, 0 differing");
            assertThat(connector.offsets()).isEmpty();
        }
    }

    @Test
    void rowsWaitForTheCommitWhereASchemaCouldNotBeReadBack() {
        assertRowsWait(
                "removes the header headwater.schema",
                "transforms.it.type=org.apache.kafka.connect.transforms.DropHeaders",
                "transforms.it.headers=headwater.schema");
        assertRowsWait(
                "sends the status records to",
                "transforms.it.type=org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.it.regex=(.*)[.]status",
                "transforms.it.replacement=$1.elsewhere");
    }

    private static void assertRowsWait(String reason, String... transform) {
        try (Shop shop = new Shop()) {
            shop.insert("rows", 1);
            Connector connector = shop.start(worker, Shop.join(List.of(transform), "transforms=it"));
            for (String phrase : List.of(reason, "Rows wait until the worker has stored their new fields")) {
                connector.await(
                        phrase,
                        () -> worker.log()
                                .lines()
                                .anyMatch(
                                        line -> line.matches(".*\\b" + shop.name + "\\b.*") && line.contains(phrase)));
            }
            assertThat(shop.messages(shop.topic("rows"))).isEmpty();
            connector.stop();
            connector.resume();
            shop.awaitLive(connector, shop.topic("rows"), 1);
        }
    }

    private static void setLate(Shop shop, Object value) {
        shop.table("rows").updateOne(eq("id-1"), set("late", value));
    }

    private static void awaitLatest(Shop shop, Connector connector, String field, String value) {
        connector.awaitAsserted(
                field,
                () -> assertThat(shop.messages(shop.topic("rows")))
                        .last()
                        .satisfies(row -> assertThat(row.after().path(field).asText())
                                .as(row.value())
                                .isEqualTo(value)));
    }
}
