package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.reconciliation.Shop;
import io.headwater.rig.Connector;
import io.headwater.rig.Program;
import io.headwater.rig.Requirements;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every metric reaches Prometheus under the name that the alert rules and the docs use. */
class MetricsIT {
    private static final Pattern NAME = Pattern.compile("\\b(headwater|kafka_connect)_[a-z_]+");

    @ParameterizedTest
    @EnumSource
    void asPluginMetrics(Source source) throws IOException {
        check(Watched.shared(), source);
    }

    @Test
    void aSnapshotShowsItsRows() {
        Watched watched = Watched.shared();
        String name = Stack.name("progress");
        try (Source.Rigged rigged = Source.MONGODB.open()) {
            rigged.insert(0, 500, "");
            try (Connector connector =
                    watched.worker().create(name, rigged.config(name, "snapshot.max.rows.per.second=2"))) {
                connector.await("some rows", () -> watched.metric(connector, "snapshot_rows_done") > 0);
                connector.pause();
                connector.awaitAsserted("the rows done to be those sent", () -> {
                    Map<String, Double> metrics = watched.metrics(connector);
                    assertThat(metrics)
                            .containsEntry("headwater_snapshot_rows_expected", 500.0)
                            .containsEntry("headwater_snapshot_rows_done", metrics.get("headwater_events_read_total"));
                });
            }
        }
    }

    @Test
    @Tag("slow")
    void repairsShowInTheMetricsAndInTheStatusTopic() {
        Watched watched = Watched.shared();
        try (Shop shop = new Shop()) {
            shop.insert("rows", 1, 2, 3);
            Connector connector = shop.start(watched.worker(), "reconcile.interval=1s");
            shop.awaitLive(connector, shop.topic("rows"), 1, 2, 3);
            try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", Stack.broker().bootstrapServers()),
                    new StringSerializer(),
                    new StringSerializer())) {
                String key = shop.messages(shop.topic("rows")).get(0).key();
                var unused = producer.send(new ProducerRecord<>(shop.topic("rows"), key, null));
            }
            connector.await("the lost row", () -> watched.metric(connector, "reconcile_rows_total") == 1);
            connector.await(
                    "its report", () -> shop.status("reconcile-done").toString().contains("1 rows sent"));
            shop.table("rows").drop();
            connector.awaitAsserted("the deletes", () -> {
                assertThat(watched.metrics(connector))
                        .containsEntry("headwater_reconcile_deletes_total", 3.0)
                        .containsEntry("headwater_reconcile_tables_remaining", 0.0)
                        .hasEntrySatisfying(
                                "headwater_reconcile_records_read_total",
                                read -> assertThat(read).isGreaterThan(3));
                assertThat(shop.status("reconcile-done").toString()).contains("3 stale rows deleted");
            });
            assertThat(shop.status("reconcile-started")).isNotEmpty();
            assertThat(shop.status("reconcile-progress")).isNotEmpty();
        }
    }

    @Test
    @Tag("slow")
    void throughJmxOnAWorkerWithoutThem() throws IOException {
        Watched old = Watched.start(Worker.on(Stack.broker()).version("3.7.2"));
        try {
            check(old, Source.COSMOS);
        } finally {
            old.worker().close();
        }
    }

    @Test
    void aStartHeldUpByAnOpenTransactionShowsWhatItsAlertLooksFor() throws Exception {
        Watched watched = Watched.shared();
        String name = Stack.name("held");
        String offsets = name + "-offsets";
        Map<String, Object> transactional =
                Map.of("bootstrap.servers", Stack.broker().bootstrapServers(), "transactional.id", name);
        // This worker is an at-least-once one. With the override it reads offsets as an exactly-once worker does.
        try (Source.Rigged rigged = Source.MONGODB.open();
                Connector connector = watched.worker()
                        .create(
                                name,
                                rigged.config(
                                        name,
                                        "offsets.storage.topic=" + offsets,
                                        "consumer.override.isolation.level=read_committed"))
                        .awaitRunning();
                KafkaProducer<String, String> other =
                        new KafkaProducer<>(transactional, new StringSerializer(), new StringSerializer())) {
            other.initTransactions();
            other.beginTransaction();
            other.send(new ProducerRecord<>(offsets, 0, "key", null)).get();
            connector.restart();

            Wait.forThis("the start to wait")
                    .during(Duration.ofSeconds(3))
                    .untilAsserted(() -> assertThat(watched.series(connector))
                            .map(line -> line.replace(name, "NAME"))
                            .containsExactlyInAnyOrder(
                                    "headwater_connector{connector=\"NAME\"} 1.0",
                                    "kafka_connect_connector_status{connector=\"NAME\",status=\"unassigned\"} 1.0",
                                    "kafka_connect_task_status{connector=\"NAME\",status=\"running\",task=\"0\"} 1.0"));
            other.abortTransaction();
            connector.await("its start", () -> watched.metric(connector, "connected") == 1);
        }
    }

    @Test
    void eachAlertFires() {
        if (Stream.of(System.getenv("PATH").split(":", -1))
                .noneMatch(folder -> Files.isExecutable(Path.of(folder, "promtool")))) {
            throw Requirements.unmet("needs Prometheus's promtool on PATH");
        }
        assertThat(Program.run(
                        "promtool",
                        List.of("promtool", "test", "rules", "src/test/resources/operations/alerts-test.yaml")))
                .contains("SUCCESS");
    }

    private static void check(Watched watched, Source source) throws IOException {
        String name = Stack.name("metrics");
        Set<String> documented = names("docs/operations.md");
        assertThat(documented).containsAll(names("config/alerts.yaml"));
        if (source != Source.COSMOS) {
            documented.removeAll(List.of("headwater_request_units_total", "headwater_throttled_requests_total"));
        }
        try (Source.Rigged rigged = source.open()) {
            rigged.insert(0, 30, "");
            try (Connector connector =
                    watched.worker().create(name, rigged.config(name, "snapshot.max.rows.per.second=10"))) {
                connector.await(
                        "a snapshot under way", () -> watched.metric(connector, "snapshot_tables_remaining") > 0);
                connector.await("its end", () -> watched.metric(connector, "events_read_total") == 30);
                rigged.insert(30, 33, "");
                rigged.table().replace(Map.of("name", "row1", "version", 99L));
                rigged.table().replace(Map.of("name", "row2", "version", "no number"));
                rigged.table().delete("row3");

                connector.awaitAsserted(
                        "the counts",
                        () -> assertThat(watched.metrics(connector))
                                .containsOnlyKeys(documented)
                                .containsEntry("headwater_events_create_total", 3.0)
                                .containsEntry("headwater_events_update_total", 2.0)
                                .containsEntry("headwater_events_delete_total", 1.0)
                                .containsEntry("headwater_schema_conflicts_total", 1.0)
                                .containsEntry("headwater_snapshot_tables_remaining", 0.0)
                                .containsEntry("headwater_queue_bytes", 0.0)
                                .containsEntry("headwater_lag_seconds", 0.0)
                                .containsEntry("headwater_connected", 1.0));
                if (source == Source.MONGODB) {
                    connector.await("headroom", () -> watched.metric(connector, "headroom_seconds") > 0);
                    connector.pause();
                    double headroom = watched.metric(connector, "headroom_seconds");
                    assertThat(headroom).isPositive();
                    connector.await(
                            "headroom to shrink in a pause",
                            () -> watched.metric(connector, "headroom_seconds") < headroom);
                    connector.resume();
                }

                rigged.network().cut();
                connector.await(
                        "an outage",
                        () -> watched.metric(connector, "connected") == 0
                                && watched.metric(connector, "retries_total") > 0);
                rigged.network().heal();
                connector.await("its end", () -> watched.metric(connector, "connected") == 1);

                connector.stop();
                Wait.forThis("the task's metrics to go")
                        .untilAsserted(() -> assertThat(watched.metrics(connector))
                                .containsOnlyKeys("headwater_connector", "kafka_connect_connector_status"));
                connector.resume();
                connector.awaitAsserted(
                        "those of the next task",
                        () -> assertThat(watched.metrics(connector)).containsOnlyKeys(documented));
            }
        }
    }

    private static Set<String> names(String file) throws IOException {
        return NAME.matcher(Files.readString(Path.of(file)))
                .results()
                .map(found -> found.group())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
