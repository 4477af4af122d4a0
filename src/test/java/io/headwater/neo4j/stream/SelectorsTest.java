package io.headwater.neo4j.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.neo4j.Neo4jType;
import io.headwater.neo4j.config.Neo4jConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the server filters, which no topic shows. */
class SelectorsTest {
    private static final Map<String, Object> PERSON = Map.of("select", "n", "labels", List.of("Person"));

    @Test
    void labelsTypesUsersAndMetadataGoToTheServerButPropertyFiltersDoNot() {
        assertThat(selectors("(:Person {id: 1})<-[:OWNS]-()", ".users", "ann", ".metadata", "{app: 'shop'}"))
                .containsExactly(
                        Map.of(
                                "select",
                                "r",
                                "type",
                                "OWNS",
                                "executingUser",
                                "ann",
                                "txMetadata",
                                Map.of("app", "shop")),
                        Map.of(
                                "select",
                                "n",
                                "labels",
                                List.of("Person"),
                                "operation",
                                "u",
                                "executingUser",
                                "ann",
                                "txMetadata",
                                Map.of("app", "shop")));
    }

    @Test
    void deletesOfALabelNeedItsUpdatesSinceANodeCanLoseIt() {
        assertThat(selectors("(:Person)", ".operations", "delete"))
                .extracting(selector -> selector.get("operation"))
                .containsExactlyInAnyOrder("d", "u");
        assertThat(selectors("()-[:OWNS]->()", ".operations", "delete"))
                .containsExactly(Map.of("select", "r", "type", "OWNS", "operation", "d"));
    }

    @Test
    void changedPropertiesGoToTheServerUnlessThatCouldHideANewLabel() {
        assertThat(selectors("(:Person)", ".changed", "a, b")).containsExactly(PERSON);
        assertThat(selectors("(:Person)", ".changed", "a, b", ".operations", "update"))
                .extracting(selector -> selector.get("changesTo"))
                .containsExactly(List.of("a"), List.of("b"));
    }

    private static List<Map<String, Object>> selectors(String patterns, String... filters) {
        Map<String, String> config =
                new HashMap<>(Map.of("neo4j.uri", "bolt://127.0.0.1", "topic.prefix", "p", "neo4j.select.t", patterns));
        for (int i = 0; i < filters.length; i += 2) {
            config.put("neo4j.select.t" + filters[i], filters[i + 1]);
        }
        return Selectors.of(new Neo4jConfig(ConnectorConfigs.parse(new Neo4jType(), config)).all());
    }
}
