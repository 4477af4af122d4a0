package io.headwater.sinks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Artifacts;
import io.headwater.rig.KafkaJars;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Plugins;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Follows docs/tutorial.md block by block, with only the addresses changed. Bash runs {@code sh} blocks, and repeats a
 * {@code console} block's command until it prints what the page shows. Two programs are stood in for: the Java driver
 * sends mongosh's statements, and Kafka's start script is one line over Kafka's jars.
 */
@Tag("slow")
class TutorialIT {
    private static final Pattern BLOCK = Pattern.compile("^```(\\w+)\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);
    private static final Pattern STATEMENT = Pattern.compile("db\\.(\\w+)\\.(\\w+)\\((.*)\\)");
    private static final Pattern DOWNLOAD =
            Pattern.compile("https://repo1.maven.org/maven2/io/debezium/([^/]+)/([^/]+)/\\1-\\2-plugin.tar.gz");

    private final Path folder = Scratch.folder("tutorial");
    private final Path kafkaHome = Scratch.folder("kafka");
    private final int restPort = Ports.free();
    private MongoDeployment mongo;
    private int postgresPort;

    @Test
    void itsCommandsPrintWhatItShows() throws IOException {
        Files.copy(Plugins.zip(), folder.resolve(Plugins.zip().getFileName()));
        installKafka();
        List<MatchResult> blocks = BLOCK.matcher(Files.readString(Path.of("docs/tutorial.md")))
                .results()
                .toList();
        assertThat(blocks).last().extracting(block -> block.group(1)).isEqualTo("console");

        // A server of its own, since the tutorial captures every collection.
        try (MongoDeployment own = MongoDeployment.own().replicaSet(1);
                Postgres postgres = new Postgres()) {
            mongo = own;
            postgresPort = URI.create(
                            postgres.connection().get("connection.url").substring("jdbc:".length()))
                    .getPort();
            Program.run("install", bash(blocks.get(0).group(2)));
            readdressExamples();
            try (Program worker = Program.start("worker", bash(blocks.get(1).group(2)))) {
                blocks.stream().skip(2).forEach(block -> follow(block.group(1), block.group(2), worker));
            }
        }
    }

    private void follow(String language, String text, Program worker) {
        switch (language) {
            case "sh" -> Program.run("tutorial", bash(text, "timeout", "" + Wait.PATIENCE.toSeconds()));
            case "js" -> text.lines().forEach(this::mongosh);
            case "console" -> {
                String[] commandAndOutput = text.substring("$ ".length()).split("\n", 2);
                worker.await(
                        "lead to " + text,
                        () -> Program.run("psql", bash(commandAndOutput[0])).equals(commandAndOutput[1]));
            }
            default -> throw new AssertionError("No way to run a block of " + language);
        }
    }

    private void mongosh(String line) {
        Matcher statement = STATEMENT.matcher(line);
        assertThat(statement.matches()).as(line).isTrue();
        MongoCollection<BsonDocument> collection =
                mongo.client().getDatabase("shop").getCollection(statement.group(1), BsonDocument.class);
        List<BsonDocument> arguments = BsonArray.parse("[" + statement.group(3) + "]").stream()
                .map(argument -> argument.asDocument())
                .toList();
        switch (statement.group(2)) {
            case "insertOne" -> collection.insertOne(arguments.get(0));
            case "updateOne" -> collection.updateOne(arguments.get(0), arguments.get(1));
            case "deleteOne" -> collection.deleteOne(arguments.get(0));
            case "drop" -> collection.drop();
            default -> throw new AssertionError("No way to run " + line);
        }
    }

    private List<String> bash(String script, String... launcher) {
        String local = DOWNLOAD.matcher(readdressed(script))
                .replaceAll(
                        url -> Artifacts.file("io.debezium:%s:%s:tar.gz:plugin".formatted(url.group(1), url.group(2)))
                                .toUri()
                                .toString());
        List<String> command = new ArrayList<>(
                List.of("env", "--chdir=" + folder, "KAFKA_HOME=" + kafkaHome, "PGPORT=" + postgresPort));
        command.addAll(List.of(launcher));
        command.addAll(List.of("bash", "-eo", "pipefail", "-c", local));
        return command;
    }

    private String readdressed(String text) {
        return text.replace("mongodb://localhost:27017/?replicaSet=rs0", mongo.uri())
                .replace("localhost:9092", Stack.broker().bootstrapServers())
                .replace("localhost:8083", Ports.HOST + ":" + restPort)
                .replace("localhost:5432", Ports.HOST + ":" + postgresPort);
    }

    private void readdressExamples() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                    files.filter(path -> path.getParent().endsWith("etc/sinks")).toList()) {
                Files.writeString(file, readdressed(Files.readString(file)));
            }
        }
    }

    private void installKafka() throws IOException {
        List<String> options = new ArrayList<>(Program.QUICK_JVM);
        options.addAll(List.of("-Xmx512m", "-Dlog4j2.level=INFO"));
        String java = Program.java(
                        options,
                        KafkaJars.classpath("connect-runtime", "4.4.0"),
                        "org.apache.kafka.connect.cli.ConnectStandalone")
                .stream()
                .collect(joining("' '", "'", "'"));
        Path script = Files.createDirectory(kafkaHome.resolve("bin")).resolve("connect-standalone.sh");
        Scratch.write(script, "#!/bin/sh\nexec " + java + " \"$@\"\n").toFile().setExecutable(true);
    }
}
