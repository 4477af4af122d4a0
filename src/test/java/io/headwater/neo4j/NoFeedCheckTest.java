package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.ConfigProblem;
import io.headwater.connect.validation.ConnectorConfigs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoFeedCheckTest {
    @Test
    void kafkaIsAllThatItNeeds() {
        assertThat(problems(Map.of("operations", "create, delete", "neo4j.select.nodes.users", " ")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka.bootstrap.servers       | ''             | bootstrap.servers
            start.from                    | now            | start.from=snapshot
            reconcile.interval            | off            | a duration
            on.stale.rows                 | keep           | remove on.stale.rows=keep
            updates                       | changes        | updates=whole
            on.image.missing              | fail           | no old row
            operations                    | create, update | Add delete
            key.fields                    | name           | key.unique=true
            neo4j.select.nodes.users      | ann            | patterns
            neo4j.select.nodes.operations | create         | patterns
            """)
    void whatNeedsAFeedIsRefused(String setting, String value, String fix) {
        assertThat(problems(Map.of(setting, value))).singleElement().satisfies(problem -> {
            assertThat(problem.setting()).isEqualTo(setting);
            assertThat(problem.message()).contains("neo4j.feed=none", fix);
        });
    }

    private static List<ConfigProblem> problems(Map<String, String> settings) {
        Map<String, String> config = new HashMap<>(Map.of(
                "topic.prefix", "graph",
                "neo4j.uri", "bolt://127.0.0.1",
                "neo4j.feed", " None",
                "kafka.bootstrap.servers", "127.0.0.1:9092"));
        config.putAll(settings);
        return new Neo4jType().check(ConnectorConfigs.parse(new Neo4jType(), config));
    }
}
