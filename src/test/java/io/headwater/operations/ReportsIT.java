package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Connector;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Mistakes in a config are reported, and its secrets are not. */
class ReportsIT {
    private final Watched watched = Watched.shared();
    private final Worker worker = watched.worker();
    private final String name = Stack.name("reports");

    @ParameterizedTest
    @CsvSource({
        "MONGODB, mongodb.inculde, mongodb.include",
        "COSMOS, cosmos.Feed, cosmos.feed",
        "NEO4J, neo4j.pasword, neo4j.password"
    })
    void aMistypedSettingGetsTheNearest(Source source, String typed, String meant) {
        try (Source.Rigged rigged = source.open()) {
            Map<String, List<String>> errors = worker.validate(rigged.config(name, typed + "=x", "field.exclude=x"));

            assertThat(errors).containsOnlyKeys(typed, "field.exclude");
            assertThat(errors.get(typed)).singleElement().asString().contains("The nearest is " + meant + ".");
            assertThat(errors.get("field.exclude")).singleElement().asString().contains("fields.exclude");
        }
    }

    /** A Neo4j selection is a table even while nothing matches it. */
    @Test
    void aPatternThatMatchesNothingIsReported() {
        try (Source.Rigged rigged = Source.NEO4J.open();
                Connector connector = worker.create(name, rigged.config(name, "neo4j.select.typo=(:persn)"))) {
            connector.await("a warning", () -> worker.log().contains(".typo match nothing yet"));
        }
    }

    @ParameterizedTest
    @CsvSource({"MONGODB, mongodb.include=nothing.*", "COSMOS, cosmos.include=nothing"})
    void anIncludeListThatMatchesNothingIsReported(Source source, String include) {
        try (Source.Rigged rigged = source.open();
                Connector connector = worker.create(name, rigged.config(name, include));
                TopicReader status = Stack.broker().read(name + ".status")) {
            connector.await(
                    "a notice",
                    () -> status.messages().stream()
                            .anyMatch(message ->
                                    message.json().path("kind").asText().equals("no-tables")));
            assertThat(worker.log()).contains(name + ": The settings match no table yet");
        }
    }

    @Test
    void droppedStatusRecordsAreReportedWithAPredicateThatWorks() {
        try (Source.Rigged rigged = Source.COSMOS.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, 1, "");
            Map<String, String> config = rigged.config(
                    name, "transforms=rows", "transforms.rows.type=org.apache.kafka.connect.transforms.Filter");
            try (Connector connector = worker.create(name, config)) {
                String trace = connector.awaitFailure();
                assertThat(trace).contains("dropped a record for " + name + ".status", "not stored");

                Map<String, String> advised = Pattern.compile("((?:predicates|transforms)\\S*)=(\\S+)[,.](?:\\s|$)")
                        .matcher(trace)
                        .results()
                        .collect(Collectors.toMap(
                                found -> found.group(1).replace("<name>", "rows"),
                                found -> found.group(2),
                                (first, same) -> first));
                connector.stop();
                connector.patch(advised);
                connector.resume();
                Wait.forThis("the row to be read").until(() -> watched.metric(connector, "events_read_total") == 1);
                connector.await("the snapshot to be stored", () -> OffsetsIT.snapshotIsStored(connector));
                assertThat(watched.metric(connector, "status_records_dropped_total"))
                        .isZero();
                assertThat(topic.messages()).isEmpty();

                // Once the start is stored, only heartbeats are at stake.
                int logged = worker.log().length();
                connector.update(config);
                connector.await(
                        "dropped heartbeats", () -> watched.metric(connector, "status_records_dropped_total") > 0);
                connector.await(
                        "the warning",
                        () -> worker.log()
                                .substring(logged)
                                .contains("dropped a record for " + name
                                        + ".status. Heartbeats that are dropped store nothing"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void secretsStayPlaceholders(Source source) {
        String maskSecret = "the-key-of-the-masks-of-" + name;
        String wrong = Gateway.foreignKey().replaceAll("[+/=]", "A");
        try (Source.Rigged rigged = source.open();
                TopicReader everything = Stack.broker().read(Pattern.compile("connect-.*|" + name + "\\..*"))) {
            Path file = Scratch.write(
                    Scratch.folder("secrets").resolve("secrets"),
                    Map.of("right", rigged.secret(), "wrong", wrong, "mask", maskSecret));
            Function<String, Map<String, String>> using = key -> {
                Map<String, String> config = rigged.config(
                        name,
                        "retry.timeout=1s",
                        "fields.mask=text:hash",
                        "fields.mask.secret=${file:" + file + ":mask}",
                        "errors.log.enable=true");
                config.replaceAll(
                        (setting, value) -> value.replace(rigged.secret(), "${file:" + file + ":" + key + "}"));
                return config;
            };
            rigged.insert(0, 1, "");
            List<String> shown = new ArrayList<>();
            Map<String, List<String>> errors = worker.validate(using.apply("wrong"));
            assertThat(errors).isNotEmpty();
            shown.add(errors.toString());

            try (Connector connector = worker.create(name, using.apply("right"))) {
                connector.await("a row", () -> watched.metric(connector, "events_read_total") == 1);
                assertThat(connector.taskConfigs().toString()).contains(file + ":right}", file + ":mask}");
                rigged.network().cut();
                shown.addAll(List.of(
                        connector.awaitFailure(),
                        connector.taskConfigs().toString(),
                        connector.offsets().toString()));
                shown.add(worker.validate(using.apply("right")).toString());
            }
            // The worker's own topics are among these: configs, statuses and offsets.
            everything.messages().stream()
                    .filter(message -> (message.topic() + message.key()).contains(name))
                    .forEach(message -> shown.add(message.toString()));
            shown.add(worker.log());
            assertThat(shown.stream().flatMap(String::lines))
                    .filteredOn(line ->
                            Stream.of(rigged.secret(), wrong, maskSecret).anyMatch(line::contains))
                    .isEmpty();
        }
    }
}
