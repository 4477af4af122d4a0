package io.headwater.rig;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Class data sharing for the servers that tests start again and again, which saves much of a start's CPU. A server's
 * first run lists the classes that it loads, and a later start archives them.
 */
final class ClassArchive {
    private static final Duration LOADING = Duration.ofMinutes(1);

    /** The JVM lists lambdas in longer lines than it reads, as for one of Neo4j's. */
    private static final int LONGEST_LINE = 4096;

    private ClassArchive() {}

    /** Any command but a quick JVM's stays as it is. */
    static synchronized List<String> addTo(List<String> command) throws IOException {
        int at = command.indexOf("-cp");
        if (at < 0 || !command.containsAll(Program.QUICK_JVM)) {
            return command;
        }
        String java = command.stream()
                .filter(word -> word.endsWith("/java"))
                .findFirst()
                .orElseThrow();
        // The JVM checks an archive against the leading jars of its class path.
        String jars = Stream.of(command.get(at + 1).split(File.pathSeparator))
                .takeWhile(entry -> entry.endsWith(".jar"))
                .collect(Collectors.joining(File.pathSeparator));
        if (jars.isEmpty()) {
            return command;
        }
        String name = "shared-" + Integer.toHexString(Objects.hash(java, jars, command.get(at + 2)));
        Path folder =
                Files.createDirectories(Path.of("target", "classpaths", name).toAbsolutePath());
        List<String> shared = new ArrayList<>(command);
        shared.addAll(at, FileLocks.holding(folder.resolve("lock"), () -> options(java, jars, folder)));
        return shared;
    }

    private static List<String> options(String java, String jars, Path folder) throws IOException {
        Path list = folder.resolve("loaded");
        Path archive = folder.resolve("classes.jsa");
        if (!Files.exists(list)) {
            return List.of("-XX:DumpLoadedClassList=" + Files.createFile(list));
        }
        if (Files.getLastModifiedTime(folder.resolve("lock"))
                .toInstant()
                .plus(LOADING)
                .isAfter(Instant.now())) {
            return List.of();
        }
        if (!Files.exists(archive)) {
            // The first run may still be writing its last line.
            String loaded = Files.readString(list);
            List<String> lines = loaded.substring(0, loaded.lastIndexOf('\n') + 1)
                    .lines()
                    .filter(line -> line.length() < LONGEST_LINE)
                    .toList();
            Path whole = Files.write(folder.resolve("classes"), lines);
            Path dumped = folder.resolve("dumping.jsa");
            Program.run(
                    "class-archive",
                    List.of(
                            java,
                            "-Xshare:dump",
                            "-XX:SharedClassListFile=" + whole,
                            "-XX:SharedArchiveFile=" + dumped,
                            "-cp",
                            jars));
            Files.move(dumped, archive);
        }
        return List.of("-XX:SharedArchiveFile=" + archive);
    }
}
