package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.rig.Broker;
import io.headwater.rig.Json;
import io.headwater.rig.KafkaJars;
import io.headwater.rig.Plugins;
import io.headwater.rig.Scratch;
import io.headwater.rig.TestCertificates;
import io.headwater.rig.Wait;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of the zip's {@code bin/headwater-audit}, in a small heap, with a stock worker's jars as Kafka's installation. */
public record AuditProcess(int status, List<String> report, String progress) {
    private static final String TEST_CLASSES = "target/test-classes";

    public static AuditProcess run(Broker broker, Map<String, String> config, String... options) {
        return run("4.4.0", broker, config, options);
    }

    static AuditProcess run(String kafka, Broker broker, Map<String, String> config, String... options) {
        List<String> arguments = new ArrayList<>(List.of(options));
        if (!config.containsKey("kafka.bootstrap.servers")) {
            arguments.addAll(0, List.of("--bootstrap-server", broker.bootstrapServers()));
        }
        return launch("audit", kafka, TEST_CLASSES, config, arguments);
    }

    /** The same command without its script and a JVM's start, for a config that names its brokers. */
    public static AuditProcess inThisJvm(Map<String, String> config, String... options) {
        Path file = Scratch.write(Scratch.folder("audit").resolve("connector.json"), Json.print(config));
        List<String> arguments = new ArrayList<>(List.of(file.toString()));
        arguments.addAll(List.of(options));
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        ByteArrayOutputStream progress = new ByteArrayOutputStream();
        int status = AuditCommand.run(
                arguments, new PrintStream(report, true, UTF_8), new PrintStream(progress, true, UTF_8));
        return new AuditProcess(status, report.toString(UTF_8).lines().toList(), progress.toString(UTF_8));
    }

    /** With a converter's jars on {@code CLASSPATH}, for a config that names its brokers. */
    public static AuditProcess runWith(String classpath, Map<String, String> config, String... options) {
        return launch("audit", "4.4.0", classpath, config, List.of(options));
    }

    /** The same for {@code bin/headwater-check}, which is launched alike. */
    public static AuditProcess check(Map<String, String> config) {
        return launch("check", "4.4.0", TEST_CLASSES, config, List.of());
    }

    public static AuditProcess translate(Map<String, String> config, String... options) {
        return launch("translate", "4.4.0", TEST_CLASSES, config, List.of(options));
    }

    private static AuditProcess launch(
            String name, String kafka, String classpath, Map<String, String> config, List<String> arguments) {
        Path folder = Scratch.folder(name);
        Path file = Scratch.write(
                folder.resolve("connector.json"),
                Json.print(
                        config.containsKey("name")
                                ? Map.of("name", config.get("name"), "config", withoutName(config))
                                : config));
        Path script = Plugins.headwater()
                .resolve(Plugins.zip().getFileName().toString().replace(".zip", "/bin/headwater-" + name));
        List<String> command = new ArrayList<>(List.of("bash", script.toString(), file.toString()));
        command.addAll(arguments);
        List<String> jvm =
                new ArrayList<>(List.of("-Xmx192m", "-XX:TieredStopAtLevel=1", "-DCOSMOS.DISABLE_IMDS_ACCESS=true"));
        TestCertificates.trustProperties().forEach((property, value) -> jvm.add("-D" + property + "=" + value));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        builder.environment()
                .putAll(Map.of(
                        "CLASSPATH",
                        classpath,
                        "KAFKA_HOME",
                        folder.toString(),
                        "TMPDIR",
                        folder.toString(),
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        name.toUpperCase(Locale.ROOT) + "_OPTS",
                        String.join(" ", jvm)));
        try {
            Path libs = Files.createDirectory(folder.resolve("libs"));
            for (String jar : KafkaJars.classpath("connect-runtime", kafka).split(File.pathSeparator, -1)) {
                Files.createSymbolicLink(libs.resolve(Path.of(jar).getFileName()), Path.of(jar));
            }
            Process process = builder.start();
            try {
                int status = process.onExit()
                        .orTimeout(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                        .join()
                        .exitValue();
                return new AuditProcess(
                        status, Files.readAllLines(folder.resolve("out")), Files.readString(folder.resolve("err")));
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, String> withoutName(Map<String, String> config) {
        Map<String, String> others = new HashMap<>(config);
        others.remove("name");
        return others;
    }

    /** The summary, or why there is none. */
    public String outcome() {
        return report.isEmpty() ? progress : report.get(report.size() - 1);
    }
}
