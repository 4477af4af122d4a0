package io.headwater.rig;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Class paths for the programs that run in JVMs of their own: brokers, workers, Neo4j and the peers. Each is resolved
 * apart from this project's dependencies, so it runs on the versions that its makers chose.
 */
public final class Artifacts {
    private Artifacts() {}

    /** The jars of these {@code group:artifact:version} coordinates and of all they depend on. */
    public static synchronized List<Path> resolve(String... coordinates) {
        Path folder = Path.of("target", "classpaths", Integer.toHexString(Arrays.hashCode(coordinates)))
                .toAbsolutePath();
        Path listing = folder.resolve("classpath");
        try {
            Files.createDirectories(folder);
            String jars = FileLocks.holding(folder.resolveSibling("lock"), () -> {
                if (!Files.exists(listing)) {
                    Files.writeString(folder.resolve("pom.xml"), pom(coordinates));
                    runMaven(folder, "build-classpath", "-Dmdep.outputFile=" + listing);
                }
                return Files.readString(listing);
            });
            return Arrays.stream(jars.strip().split(File.pathSeparator))
                    .map(Path::of)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The same jars, as the value of {@code -cp}. */
    public static String classpath(String... coordinates) {
        return resolve(coordinates).stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** The one file of {@code group:artifact:version:type:classifier}, such as a server's archive. */
    public static synchronized Path file(String coordinate) {
        Path folder = Path.of("target", "classpaths", Integer.toHexString(coordinate.hashCode()))
                .toAbsolutePath();
        String[] parts = coordinate.split(":", 5);
        Path file = folder.resolve("%s-%s-%s.%s".formatted(parts[1], parts[2], parts[4], parts[3]));
        try {
            if (!Files.exists(file)) {
                Files.createDirectories(folder);
                Files.writeString(folder.resolve("pom.xml"), pom());
                runMaven(folder, "copy", "-Dartifact=" + coordinate, "-DoutputDirectory=" + folder);
            }
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void runMaven(Path folder, String goal, String... options) throws IOException {
        Path log = folder.resolve("maven.log");
        List<String> command = new ArrayList<>(List.of(
                "./mvnw",
                "-B",
                "-f",
                folder.resolve("pom.xml").toString(),
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:" + goal));
        command.addAll(List.of(options));
        Process maven = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (maven.onExit().join().exitValue() != 0) {
            throw new IOException("Maven could not resolve a class path; see " + log);
        }
    }

    private static String pom(String... coordinates) {
        String dependencies = Arrays.stream(coordinates)
                .map(coordinate -> coordinate.split(":", 3))
                .map(parts ->
                        "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"
                                .formatted(parts[0], parts[1], parts[2]))
                .collect(Collectors.joining());
        return "<project><modelVersion>4.0.0</modelVersion><groupId>io.headwater</groupId>"
                + "<artifactId>classpath</artifactId><version>0</version>"
                + "<dependencies>" + dependencies + "</dependencies></project>";
    }
}
