package io.headwater.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Json;
import io.headwater.rig.Plugins;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

/** What the zip holds, and what it must not. */
class ZipIT {
    private static final Pattern LIBRARY = Pattern.compile("\\(([^:( ]+):([^: ]+):(\\S+) - ");

    private final Path root =
            Plugins.headwater().resolve(Plugins.zip().getFileName().toString().replace(".zip", ""));

    @Test
    void hasTheHubLayoutAndACompleteManifest() throws IOException {
        JsonNode manifest = Json.parse(Files.readString(root.resolve("manifest.json")));

        assertThat(root.getFileName())
                .hasToString(String.join(
                        "-",
                        manifest.at("/owner/username").asText(),
                        manifest.path("name").asText(),
                        manifest.path("version").asText()));
        assertThat(manifest.toString()).doesNotContain("${");
        assertThat(manifest.fieldNames())
                .toIterable()
                .contains(
                        "title",
                        "description",
                        "component_types",
                        "license",
                        "features",
                        "support",
                        "requirements",
                        "tags",
                        "release_date");
        BufferedImage logo =
                ImageIO.read(root.resolve(manifest.path("logo").asText()).toFile());
        assertThat(logo.getWidth()).isGreaterThanOrEqualTo(400);
        assertThat(logo.getHeight()).isGreaterThanOrEqualTo(200);
        // The Hub shows these as links, so a path within the zip leads nowhere.
        assertThat(Stream.of("url", "documentation_url", "source_url")
                        .flatMap(name -> manifest.findValuesAsText(name).stream()))
                .allMatch(url -> url.startsWith("https://"));
        assertThat(root.resolve("doc/LICENSE")).isNotEmptyFile();
        assertThat(names(root.resolve("etc"))).isEqualTo(names(Path.of("config")));
    }

    @Test
    void listsEveryLibraryUnderAPermissiveLicence() throws IOException {
        List<String> listed = Files.readAllLines(root.resolve("doc/licenses/THIRD-PARTY.txt")).stream()
                .filter(LIBRARY.asPredicate())
                .toList();

        // doc/licenses/README.txt speaks for these licences alone, and its MIT text is Microsoft's.
        assertThat(listed)
                .isNotEmpty()
                .allMatch(line -> line.matches(" *(\\(.*\\) )?\\(((The )?Apache|MIT-0|Public Domain).*")
                        || line.matches(" *\\((The )?MIT .*\\(com\\.(azure|microsoft\\.azure):.*"));
        List<String> stems = listed.stream().map(ZipIT::stem).toList();
        assertThat(names(root.resolve("lib")))
                .filteredOn(jar -> !jar.startsWith("headwater-"))
                .isNotEmpty()
                .allMatch(jar -> stems.stream().anyMatch(jar::startsWith));
    }

    @Test
    void holdsNothingOfTheTestsOrOfTheWorker() throws IOException {
        for (String jar : names(root.resolve("lib"))) {
            try (ZipFile zip = new ZipFile(root.resolve("lib").resolve(jar).toFile())) {
                assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
                        .as(jar)
                        .noneMatch(
                                name -> name.matches("org/(apache/kafka|slf4j|junit|testcontainers|neo4j/kernel)/.*"))
                        .noneMatch(name -> Files.exists(Path.of("target/test-classes", name)));
            }
        }
    }

    private static String stem(String line) {
        Matcher library = LIBRARY.matcher(line);
        assertThat(library.find()).isTrue();
        return library.group(2) + "-" + library.group(3);
    }

    private static List<String> names(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
