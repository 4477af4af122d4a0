package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a task does when its database or its broker lets it down. */
class OutageIT {
    private final Watched watched = Watched.shared();
    private final String name = Stack.name("outage");

    @ParameterizedTest
    @EnumSource
    void anOutagePastTheTimeoutFailsTheTaskAndARestartLosesNothing(Source source) {
        try (Source.Rigged rigged = source.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, 1, "");
            try (Connector connector = watched.worker().create(name, rigged.config(name, "retry.timeout=2s"))) {
                connector.await("the first row", () -> topic.replay().size() == 1);
                rigged.network().cut();
                rigged.insert(1, 2, "");

                assertThat(connector.awaitFailure()).contains("Gave up after", "retry.timeout", "restart the task");

                rigged.network().heal();
                connector.restart();
                Wait.forThis("the row written meanwhile")
                        .until(() -> topic.replay().size() == 2);
            }
        }
    }

    @Test
    @Tag("slow")
    void aConnectorThatStartsInAnOutageShowsItInItsMetrics() {
        try (Source.Rigged rigged = Source.COSMOS.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name));
                Connector connector = watched.worker().create(name, rigged.config(name))) {
            connector.await("a stored start", () -> OffsetsIT.snapshotIsStored(connector));
            connector.stop();
            rigged.insert(0, 1, "");
            rigged.network().cut();
            watched.worker().rest().call("PUT", "/connectors/" + name + "/resume", null);
            Wait.forThis("the outage to show").until(() -> watched.metric(connector, "connected") == 0);

            rigged.network().heal();
            connector.await("the row", () -> topic.replay().size() == 1);
        }
    }

    /** Under the default timeouts, which take up to two minutes. */
    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void aConnectionThatGoesSilentIsGivenUp(Source source) {
        try (Source.Rigged rigged = source.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, 1, "");
            try (Connector connector = watched.worker().create(name, rigged.config(name))) {
                connector.await("the first row", () -> topic.replay().size() == 1);
                rigged.network().blackHole();
                rigged.insert(1, 2, "");

                connector.await("the outage to show", () -> watched.metric(connector, "connected") == 0);

                rigged.network().heal();
                connector.await(
                        "the row written meanwhile", () -> topic.replay().size() == 2);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void aSlowBrokerFillsOnlyTheQueue(Source source) throws Exception {
        int rows = 5000;
        int queueBytes = 256 << 10;
        try (Source.Rigged rigged = source.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, rows, "x".repeat(1000));
            limitProducer(20_000.0);
            Map<String, String> config =
                    rigged.config(name, "queue.max.bytes=" + queueBytes, "producer.override.buffer.memory=131072");
            try (Connector connector = watched.worker().create(name, config)) {
                connector.await("the broker to hold it up", () -> {
                    Map<String, Double> metrics = watched.metrics(connector);
                    // A table's first chunks are asked for before the size of its rows is known.
                    assertThat(metrics.getOrDefault("headwater_queue_bytes", 0.0))
                            .isLessThan(4.0 * queueBytes);
                    assertThat(metrics.getOrDefault("headwater_events_read_total", 0.0)
                                    - topic.messages().size())
                            .as("rows on their way")
                            .isLessThan(1200);
                    return topic.messages().size() > 400 && metrics.get("headwater_unacknowledged_seconds") > 2;
                });
                assertThat(topic.messages()).hasSizeLessThan(rows / 2);

                limitProducer(null);
                connector.await("every row", () -> topic.messages().size() == rows);
            }
        }
    }

    /** Kafka never creates a topic whose name differs from another's only in a dot, and a producer waits for good. */
    @Test
    @Tag("slow")
    void aTopicThatNeverAcknowledgesIsReported() throws Exception {
        try (Source.Rigged rigged = Source.COSMOS.open();
                Admin admin = Stack.broker().admin()) {
            String topic = rigged.table().topic(name);
            List<String> twin = List.of(topic.replace('.', '_'));
            admin.createTopics(List.of(new NewTopic(twin.get(0), 1, (short) 1)))
                    .all()
                    .get();
            rigged.insert(0, 1, "");
            Map<String, String> config = rigged.config(name);
            config.keySet().removeIf(setting -> setting.startsWith("topic.creation."));
            try (Connector connector = watched.worker().create(name, config)) {
                connector.await(
                        "a warning",
                        () -> watched.worker()
                                .log()
                                .lines()
                                .anyMatch(line ->
                                        line.contains(name + ": Kafka has not acknowledged") && line.contains(topic)));
                assertThat(watched.metric(connector, "unacknowledged_seconds")).isGreaterThanOrEqualTo(30);

                admin.deleteTopics(twin).all().get();
                connector.await("the wait to end", () -> watched.metric(connector, "unacknowledged_seconds") < 30);
            }
        }
    }

    private void limitProducer(Double bytesPerSecond) throws Exception {
        try (Admin admin = Stack.broker().admin()) {
            ClientQuotaEntity producer =
                    new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "connector-producer-" + name + "-0"));
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                            producer, List.of(new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond)))))
                    .all()
                    .get();
        }
    }
}
