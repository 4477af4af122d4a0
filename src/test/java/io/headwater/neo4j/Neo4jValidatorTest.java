package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only Enterprise can show to the validator of a worker. */
class Neo4jValidatorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            changes | send | c,u,d | ''
            changes | fail | c,u,d | on.image.missing
            whole   | send | c,u,d | updates
            both    | fail | c,u,d | updates on.image.missing
            both    | fail | c,d   | ''
            """)
    void diffModeRefusesWhatNeedsAWholeRowOfAnUpdate(
            String updates, String onMissing, String operations, String refused) {
        HeadwaterConfig settings = ConnectorConfigs.parse(
                new Neo4jType(),
                Map.of(
                        "topic.prefix", "graph",
                        "neo4j.uri", "bolt://127.0.0.1",
                        "updates", updates,
                        "on.image.missing", onMissing,
                        "operations", operations));

        var problems = Neo4jValidator.problemsInDiffMode(settings, "shop");

        assertThat(problems.stream().map(ConfigProblem::setting).collect(Collectors.joining(" ")))
                .isEqualTo(refused);
        assertThat(problems).allSatisfy(problem -> assertThat(problem.message()).contains("shop", "DIFF", "'FULL'"));
    }
}
