package io.headwater.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConfigValidator;
import io.headwater.connect.validation.PeerSettings;
import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.rig.Artifacts;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.source.SourceConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PeerSettingsIT {
    private static final Map<String, HeadwaterConnector> CONNECTORS = Map.of(
            "mongodb", new MongoDbSourceConnector(),
            "cosmos", new CosmosDbSourceConnector(),
            "neo4j", new Neo4jSourceConnector());

    /** The names come from the peers' own jars. */
    @ParameterizedTest
    @CsvSource({
        "org.mongodb.kafka:mongo-kafka-connect:2.0.1, com.mongodb.kafka.connect.MongoSourceConnector",
        "io.debezium:debezium-connector-mongodb:3.6.1.Final, io.debezium.connector.mongodb.MongoDbConnector"
    })
    void everySettingOfAPeerIsClassifiedAndRefused(String artifact, String connector) throws Exception {
        List<URL> jars = new ArrayList<>();
        for (Path jar : Artifacts.resolve(artifact)) {
            jars.add(jar.toUri().toURL());
        }
        Set<String> names;
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(jars.toArray(URL[]::new), getClass().getClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            names = new HashSet<>(((SourceConnector)
                            loader.loadClass(connector).getConstructor().newInstance())
                    .config()
                    .names());
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
        // Ours, or the worker's.
        names.removeAll(Set.of("topic.prefix", "errors.tolerance", "errors.log.enable"));

        assertThat(names).hasSizeGreaterThan(30);
        // The translator must know what is lost with each, and no catch-all for future settings may have told it.
        assertThat(names)
                .filteredOn(name -> PeerSettings.of(name)
                        .filter(counterpart -> !counterpart.equals(
                                PeerSettings.of("change.stream.unheard.of").orElseThrow()))
                        .isEmpty())
                .isEmpty();
        names.remove("mongodb.password");
        CONNECTORS
                .values()
                .forEach(ours -> assertThat(names)
                        .filteredOn(name -> !errors(ours, name).contains("another connector's"))
                        .isEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "mongodb, database, mongodb.include",
        "mongodb, Pipeline, mongodb.pipeline",
        "mongodb, skipped.operations, operations",
        "mongodb, field.renames, mongodb.pipeline",
        "mongodb, field.blacklist, fields.exclude",
        "mongodb, tombstones.on.delete, record.shape",
        "mongodb, mongodb.connection.string, mongodb.uri",
        "cosmos, pipeline, fields.exclude",
        "cosmos, azure.cosmos.source.containers.includedList, cosmos.include",
        "cosmos, azure.cosmos.source.changeFeed.startFrom, start.from",
        "cosmos, connect.cosmos.containers.topicmap, cosmos.include",
        "cosmos, connect.cosmos.master.key, cosmos.key",
        "neo4j, neo4j.cdc.topic.people.patterns.0.pattern, neo4j.select.<table>",
        "neo4j, neo4j.cdc.topic.people.key-strategy, key.fields",
        "neo4j, neo4j.start-from, start.from",
        "neo4j, neo4j.authentication.basic.username, neo4j.username"
    })
    void oursIsNamed(String connector, String theirs, String ours) {
        assertThat(errors(CONNECTORS.get(connector), theirs)).contains("Use " + ours);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tasks.max",
                "errors.tolerance",
                "errors.retry.timeout",
                "transaction.boundary",
                "offsets.storage.topic",
                "topic.creation.default.partitions",
                "producer.override.batch.size",
                "transforms.hide.exclude",
                "value.converter.schemas.enable"
            })
    void theWorkersSettingsPass(String name) {
        CONNECTORS.values().forEach(ours -> assertThat(errors(ours, name)).isEqualTo("[]"));
    }

    @Test
    void aConfigThatWasStoredEarlierDoesNotStart() {
        Map<String, String> config =
                Map.of("mongodb.uri", "mongodb://127.0.0.1", "topic.prefix", "p", "pipeline", "[]");

        assertThatThrownBy(() -> new ConfigValidator(CONNECTORS.get("mongodb").type()).settings(config))
                .hasMessageContaining("Use mongodb.pipeline");
    }

    /** The config lacks its required settings, so nothing is connected to. */
    private static String errors(HeadwaterConnector connector, String name) {
        return connector.validate(Map.of(name, "x")).configValues().stream()
                .filter(value -> value.name().equals(name))
                .flatMap(value -> value.errorMessages().stream())
                .toList()
                .toString();
    }
}
