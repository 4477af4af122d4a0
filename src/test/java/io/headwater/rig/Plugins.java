package io.headwater.rig;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Entries for a worker's {@code plugin.path}: folders outside the checkout that each hold one plugin. */
public final class Plugins {
    /** The commit of release 0.2.1. */
    private static final String RELEASED = "8c5b0ca";

    private static Path headwater;

    private Plugins() {}

    /** The zip that {@code mvn package} left last: an earlier version's may lie beside it. */
    public static Path zip() {
        return zipIn(Path.of("target"));
    }

    private static Path zipIn(Path target) {
        try (Stream<Path> files = Files.list(target)) {
            return files.filter(file -> file.getFileName().toString().matches("headwater.*\\.zip"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow(() -> new IllegalStateException("There is no zip in target/: run ./mvnw package"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** That zip, unpacked. */
    public static synchronized Path headwater() {
        if (headwater == null) {
            headwater = unpack(zip(), Scratch.folder("plugins"));
        }
        return headwater;
    }

    /** The last release, unpacked. It is built from the repository's history, unless {@code -Dreleased.zip} names its zip. */
    public static Path released() {
        String given = System.getProperty("released.zip");
        return unpack(given == null ? buildReleased() : Path.of(given), Scratch.folder("plugins"));
    }

    /** Replaces what the entry holds with the built zip. */
    public static void upgrade(Path entry) {
        Scratch.delete(entry);
        unpack(zip(), entry);
    }

    /** A plugin from Maven Central, by {@code group:artifact:version}, without the jars that a worker provides. */
    public static Path fromMaven(String... coordinates) {
        Path entry = Scratch.folder("plugins");
        List<Path> jars = Artifacts.resolve(coordinates);
        try {
            Path plugin = Files.createDirectory(entry.resolve("plugin"));
            for (Path jar : jars) {
                String name = jar.getFileName().toString();
                if (!name.matches("(kafka-clients|connect-(api|runtime|json|transforms)|slf4j)-.*")) {
                    Files.copy(jar, plugin.resolve(name));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return entry;
    }

    /** Adds the service manifest that a plugin from Maven lacks, since the rig's workers scan for no plugin. */
    public static Path withManifest(Path entry, Class<?> service, String... implementations) {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(entry.resolve("plugin/manifest.jar")))) {
            jar.putNextEntry(new ZipEntry("META-INF/services/" + service.getName()));
            jar.write(String.join("\n", implementations).getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return entry;
    }

    /** A plugin of one class from the tests, which needs only Connect's API. */
    public static Path of(Class<?> service, Class<?> implementation) {
        Path entry = Scratch.folder("plugins");
        String file = implementation.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(
                        Files.createDirectory(entry.resolve("plugin")).resolve("class.jar")));
                InputStream bytes = implementation.getResourceAsStream("/" + file)) {
            jar.putNextEntry(new ZipEntry(file));
            bytes.transferTo(jar);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return withManifest(entry, service, implementation.getName());
    }

    /** Debezium's transforms, ExtractNewRecordState among them. */
    public static Path debeziumTransforms() {
        return fromMaven("io.debezium:debezium-connect-plugins:3.6.1.Final");
    }

    private static Path buildReleased() {
        Path checkout = Scratch.folder("released");
        String script = "git archive $1 | tar -x -C \"$2\" && cd \"$2\" && ./mvnw -q -Dquick -Dmaven.test.skip package";
        Program.run("build", List.of("bash", "-c", script, "build", RELEASED, checkout.toString()));
        return zipIn(checkout.resolve("target"));
    }

    private static Path unpack(Path zip, Path folder) {
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(zip))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (!entry.isDirectory()) {
                    Path file = folder.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    Files.copy(in, file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folder;
    }
}
