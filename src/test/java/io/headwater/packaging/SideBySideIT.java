package io.headwater.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Json;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import io.headwater.rig.WorkerSpec;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The zip, unpacked outside the checkout, runs the examples of all three connectors in one stock worker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class SideBySideIT {
    /** How to reach a database, and how to add a row with a given name to what its examples select. */
    private record Source(String id, Map<String, String> connection, Consumer<String> insert) {}

    private final MongoDeployment mongo = MongoDeployment.shared();
    private final Gateway gateway = Gateway.start();
    private final Container inventory = gateway.createDatabase("store").createContainer("inventory", 2, "/id");
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final List<Source> sources = List.of(
            new Source(
                    "mongodb",
                    Map.of("mongodb.uri", mongo.uri(), "mongodb.include", "shop.*"),
                    name -> mongo.client()
                            .getDatabase("shop")
                            .getCollection("examples")
                            .insertOne(new Document("name", name))),
            new Source(
                    "cosmos",
                    Map.of("cosmos.endpoint", gateway.endpoint(), "cosmos.key", gateway.readOnlyKey()),
                    name -> inventory.upsert(Json.print(Map.of("id", name, "name", name)))),
            new Source(
                    "neo4j",
                    neo4j.connection(),
                    name -> neo4j.run("CREATE (:Person {name: $name, example: true})", Map.of("name", name))));

    @AfterAll
    void leaveTheSharedServersClean() {
        gateway.close();
        mongo.client().getDatabase("shop").drop();
        neo4j.run("MATCH (p:Person {example: true}) DELETE p");
    }

    @Test
    void theProductionExamplesRunWithTheirSecretsInTheEnvironment() throws IOException {
        WorkerSpec spec = Worker.on(Stack.broker());
        Properties image = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of("docker/worker.properties"))) {
            image.load(file);
        }
        image.stringPropertyNames().stream()
                .filter(name -> !List.of("bootstrap.servers", "plugin.path").contains(name))
                .forEach(name -> spec.property(name, image.getProperty(name)));
        sources.forEach(source -> source.connection()
                .forEach((name, value) ->
                        spec.variable(name.toUpperCase(Locale.ROOT).replace('.', '_'), value)));

        try (Worker worker = spec.start()) {
            List<Connector> connectors = runSideBySide(
                    worker,
                    sources.stream()
                            .map(source -> example(source.id() + "-production"))
                            .toList());

            for (Connector connector : connectors) {
                assertThat(connector.taskConfigs().toString() + worker.log())
                        .doesNotContain(gateway.readOnlyKey(), Neo4jServer.PASSWORD);
            }
        }
    }

    @Test
    void theMinimalExamplesRunOnAnExactlyOnceWorkerOfKafka39() {
        runMinimalExamples(Worker.on(Stack.broker()).version("3.9.2").exactlyOnce());
    }

    @Test
    void theMinimalExamplesRunOnAStandaloneWorker() {
        runMinimalExamples(Worker.on(Stack.broker()).standalone());
    }

    @Test
    void theMinimalExamplesRunOnAStandaloneWorkerOfKafka39ThatScansItsPlugins() {
        runMinimalExamples(
                Worker.on(Stack.broker()).version("3.9.2").standalone().property("plugin.discovery", "hybrid_fail"));
    }

    private void runMinimalExamples(WorkerSpec spec) {
        try (Worker worker = spec.start()) {
            runSideBySide(
                    worker,
                    sources.stream()
                            .map(source -> example(source.id())
                                    .with(source.connection())
                                    .with(Map.of("topic.prefix", Stack.name("example"))))
                            .toList());
        }
    }

    /** Each connector must snapshot a row that was there, and follow one that comes later. */
    private List<Connector> runSideBySide(Worker worker, List<ConnectorFile> files) {
        String early = Stack.name("early");
        sources.forEach(source -> source.insert().accept(early));
        List<Connector> connectors = new ArrayList<>();
        files.forEach(file -> connectors.add(worker.create(file.name(), file.config())));
        for (int i = 0; i < files.size(); i++) {
            String prefix = files.get(i).config().get("topic.prefix");
            try (TopicReader topics = Stack.broker().read(Pattern.compile(prefix + "\\..+\\..+"))) {
                connectors.get(i).await("a snapshot row", () -> holds(topics, early));
                String late = Stack.name("late");
                sources.get(i).insert().accept(late);
                connectors.get(i).await("a later row", () -> holds(topics, late));
            }
        }
        connectors.forEach(Connector::awaitRunning);
        assertThat(worker.log()).doesNotContain("NoClassDefFoundError", "NoSuchMethodError");
        return connectors;
    }

    private static boolean holds(TopicReader topics, String name) {
        return topics.replay().values().stream()
                .anyMatch(row -> row.path("name").asText().equals(name));
    }

    private static ConnectorFile example(String name) {
        return ConnectorFile.read(Path.of("config", name + ".json")).on(Stack.broker());
    }
}
