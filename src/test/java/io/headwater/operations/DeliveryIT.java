package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a real worker does with records after {@code poll}: it drops them, keeps them, or dies before it stores them. */
class DeliveryIT {
    private static final String FILTER = "transforms.rows.type=org.apache.kafka.connect.transforms.Filter";

    private final String name = Stack.name("delivery");

    @Test
    void anExactlyOnceWorkerThatDropsTheStatusRecordsStopsWithTheFix() {
        try (Source.Rigged rigged = Source.MONGODB.open();
                Connector connector =
                        Stack.exactlyOnce().create(name, rigged.config(name, "transforms=rows", FILTER))) {
            assertThat(connector.awaitFailure())
                    .contains("dropped a record for " + name + ".status", "predicates.status.pattern=");
        }
    }

    /** The worker keeps what is dropped until it commits, and the task keeps to what the worker may hold. */
    @Test
    void anExactlyOnceWorkerThatDropsEveryRowGoesOn() {
        try (Source.Rigged rigged = Source.MONGODB.open()) {
            rigged.insert(0, 1000, "x".repeat(1000));
            Map<String, String> config = rigged.config(
                    name,
                    "queue.max.bytes=65536",
                    "heartbeat.interval=10m",
                    "transforms=rows",
                    FILTER,
                    "transforms.rows.predicate=status",
                    "transforms.rows.negate=true",
                    "predicates=status",
                    "predicates.status.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
                    "predicates.status.pattern=.*status");
            try (Connector connector = Stack.exactlyOnce().create(name, config);
                    TopicReader status = Stack.broker().read(name + ".status")) {
                connector.await(
                        "the snapshot's end",
                        () -> status.messages().stream()
                                .anyMatch(message ->
                                        message.json().path("kind").asText().equals("snapshot-done")));
            }
        }
    }

    @Test
    @Tag("slow")
    void aCrashOfAnAtLeastOnceWorkerChangesNoFieldsType() {
        try (Source.Rigged rigged = Source.MONGODB.open();
                Worker worker = Worker.on(Stack.broker())
                        .property("offset.flush.interval.ms", "6000")
                        .start();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, 1, "");
            Connector connector = worker.create(name, rigged.config(name));
            connector.await("the snapshot", () -> !topic.messages().isEmpty());

            rigged.table().update("row0", Map.of("extra", 1L));
            connector.await("the number", () -> topic.messages().size() == 2);
            worker.kill();
            rigged.table().update("row0", Map.of("extra", "one"));
            worker.restart();

            connector.await(
                    "the text",
                    () -> topic.messages().stream().anyMatch(row -> row.value().contains("\"one\"")));
            assertThat(topic.messages().stream().map(Message::after).filter(row -> row.hasNonNull("extra")))
                    .isNotEmpty()
                    .allSatisfy(row -> assertThat(row.get("extra").isNumber())
                            .as("%s", row)
                            .isTrue());
        }
    }
}
