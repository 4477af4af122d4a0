package io.headwater.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.neo4j.Neo4jSourceConnector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a config holds, each fault is reported on a setting. A misnamed setting keeps these from connecting. */
class OddValuesTest {
    private static final String MISNAMED = "fields.exclde";
    private static final List<String> ODD_VALUES = Arrays.asList(
            null,
            "",
            " ",
            ",",
            ":",
            ".",
            "*",
            "\\",
            "a",
            "a.b",
            "a:b",
            "a:b=c",
            "-1",
            "0",
            "1",
            "99999999999999999999",
            "999999999d",
            "9999-12-31",
            "true",
            "null",
            "{",
            "{}",
            "[]",
            "[1]",
            "[{}]",
            "{\"a\":",
            "{\"offsets\":[1]}",
            "{\"_data\":1}",
            "{\"a\":{\"$date\":\"x\"}}",
            "{\"$match\":{\"$and\":[1]}}",
            "${",
            "${a}",
            "(",
            "()",
            "\0",
            "水",
            "[".repeat(20_000),
            "{\"a\":".repeat(20_000),
            "a".repeat(20_000));

    static Stream<Arguments> connectors() {
        return Stream.of(
                Arguments.of(new MongoDbSourceConnector(), Map.of("mongodb.uri", "mongodb://127.0.0.1:1")),
                Arguments.of(
                        new CosmosDbSourceConnector(),
                        Map.of(
                                "cosmos.endpoint",
                                "https://127.0.0.1:1",
                                "cosmos.key",
                                "AAAA",
                                "cosmos.database",
                                "db",
                                "cosmos.delete.when",
                                "ttl")),
                Arguments.of(
                        new Neo4jSourceConnector(),
                        Map.of(
                                "neo4j.uri", "bolt://127.0.0.1:1",
                                "neo4j.username", "neo4j",
                                "neo4j.password", "secret",
                                "neo4j.select.people", "(:Person)")));
    }

    private static Map<String, String> errors(
            HeadwaterConnector connector, Map<String, String> base, Map<String, String> changes) {
        Map<String, String> config = new HashMap<>(base);
        config.put("topic.prefix", "shop");
        config.put(MISNAMED, "a");
        config.putAll(changes);
        Map<String, String> errors = new TreeMap<>();
        for (ConfigValue value : connector.validate(config).configValues()) {
            if (!value.errorMessages().isEmpty() && !value.name().equals(MISNAMED)) {
                errors.put(value.name(), value.errorMessages().toString());
            }
        }
        return errors;
    }

    @ParameterizedTest
    @MethodSource("connectors")
    void aStartWithoutItsValueIsReportedOnThatSetting(HeadwaterConnector connector, Map<String, String> base) {
        assertThat(errors(connector, base, Map.of())).isEmpty();
        for (String start : List.of("time", "position")) {
            assertThat(errors(connector, base, Map.of("start.from", start))).containsOnlyKeys("start." + start);
        }
    }

    @ParameterizedTest
    @MethodSource("connectors")
    void noValueEscapesItsCheck(HeadwaterConnector connector, Map<String, String> base) {
        TreeSet<String> names = new TreeSet<>(connector.config().names());
        names.addAll(base.keySet());
        names.addAll(List.of("name", "value.converter", "errors.tolerance", "producer.override.max.request.size"));
        List<Map<String, String>> choices = new ArrayList<>();
        connector.config().configKeys().forEach((name, key) -> {
            if (key.recommender != null) {
                key.recommender.validValues(name, Map.of()).forEach(value -> choices.add(Map.of(name, "" + value)));
            }
        });
        Random random = new Random(1);
        Map<String, String> escaped = new TreeMap<>();
        for (String name : names) {
            for (String value : ODD_VALUES) {
                Map<String, String> changes = new HashMap<>(choices.get(random.nextInt(choices.size())));
                if (name.equals("start.time") || name.equals("start.position")) {
                    changes.put("start.from", name.substring("start.".length()));
                }
                changes.put(name, value);
                errors(connector, base, changes).values().stream()
                        .filter(error -> error.contains("could not be checked"))
                        .forEach(error -> escaped.put(name + "=" + String.format("%.30s", value), error));
            }
        }
        assertThat(escaped).isEmpty();
    }
}
