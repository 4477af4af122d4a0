package io.headwater;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.neo4j.Neo4jSourceConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

/** Keeps docs/settings.md equal to the {@link ConfigDef}s. {@code -Dupdate} rewrites it. */
class SettingsReferenceTest {
    private static final Path PAGE = Path.of("docs/settings.md");
    private static final String INTRODUCTION = """
            # Settings

            A connector needs its connection and `topic.prefix`. Set `topic.creation.*` too, as the examples in
            [`config/`](../config) do: without it a topic gets the broker's defaults and expires, or is never created.
            Choices are read in any letter case, and lists may have spaces and a trailing comma. A setting whose name looks
            like one of these, and is not, is refused.

            This page is generated from the connectors' own definitions.
            """;

    private final Map<String, ConfigDef.ConfigKey> settings = new LinkedHashMap<>();

    SettingsReferenceTest() {
        Stream.of(new MongoDbSourceConnector(), new CosmosDbSourceConnector(), new Neo4jSourceConnector())
                .flatMap(connector -> connector.config().configKeys().values().stream())
                .sorted(Comparator.comparing(key -> !key.name.matches("(mongodb|cosmos|neo4j)\\..*")))
                .forEach(key -> settings.putIfAbsent(key.name, key));
    }

    @Test
    void thePageIsCurrent() throws IOException {
        StringBuilder page = new StringBuilder(INTRODUCTION);
        settings.values().stream()
                .collect(Collectors.groupingBy(key -> key.group, LinkedHashMap::new, Collectors.toList()))
                .forEach((group, keys) -> {
                    page.append("\n## ")
                            .append(group)
                            .append("\n\n| Setting | Default | Values | Meaning |\n|---|---|---|---|\n");
                    keys.forEach(key -> page.append(row(key)));
                });
        if (System.getProperty("update") != null) {
            Files.writeString(PAGE, page);
        }
        assertThat(Files.readString(PAGE))
                .as("run ./mvnw test -Dtest=SettingsReferenceTest -Dupdate")
                .isEqualTo(page.toString());
    }

    @Test
    void everySettingHasWhatAConnectUiShows() {
        assertThat(settings.values())
                .isNotEmpty()
                .allSatisfy(key -> assertThat(List.of(key.group, key.displayName, key.documentation))
                        .noneMatch(String::isBlank));
    }

    private static String row(ConfigDef.ConfigKey key) {
        String given = Objects.toString(key.defaultValue, "");
        String byDefault = !key.hasDefault()
                ? "Required"
                : given.isEmpty() || key.type == ConfigDef.Type.PASSWORD ? "" : "`" + given + "`";
        String values = Objects.toString(key.validator, key.type.name().toLowerCase(Locale.ROOT))
                .replace("non-null string, ", "")
                .replace("non-null string", "true, false")
                .replace("<", "&lt;");
        return Stream.of("`" + key.name + "`", byDefault, values, key.documentation)
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
