package io.headwater.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.model.TopicRepair;
import io.headwater.neo4j.Neo4jType;
import io.headwater.offset.SettingsFingerprint;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleDifferenceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (:A {x: 1})             | (:A)                    | SNAPSHOT
            (:A:B {x: 1, y: 2})     | (:B {y: 2}), (:C)       | SNAPSHOT
            (:A), (:A:B)            | (:A)                    | SNAPSHOT
            (:A)-[:R {x: 1}]->(:B)  | (:A)-[]->()             | SNAPSHOT
            (:A)-[:R]->(:B)         | ()-[:R]-(:A)            | SNAPSHOT
            (:A)                    | (:A {x: 1})             | SWEEP
            (:A {x: 1})             | (:A {x: 2})             | SWEEP
            (:A {x: 1}), (:B)       | (:A)                    | SWEEP
            (:A)-[:R]->(:B)         | (:B)-[:R]->()           | SWEEP
            (:A {x: 1})-[:R]->()    | (:A)-[:R {x: 1}]->()    | SWEEP
            (:A)-[:R]->()           | ()                      | SWEEP
            (:A)-[:R]-(:B)          | (:A)-[:R]->(:B)         | SWEEP
            """)
    void onlyPatternsThatMayLoseRowsNeedASweep(String before, String after, TopicRepair repair) {
        assertThat(new RuleDifference(rules(before), rules(after)).repairs().values())
                .containsExactly(repair);
    }

    /** The driver connects only when it is first used. */
    private static List<SettingsFingerprint.HashedRule> rules(String patterns) {
        Neo4jType type = new Neo4jType();
        HeadwaterConfig settings = ConnectorConfigs.parse(
                type, Map.of("topic.prefix", "t", "neo4j.uri", "bolt://localhost", "neo4j.select.t", patterns));
        try (Database database = type.connect(settings, Meters.NONE)) {
            SettingsFingerprint fingerprint = Fingerprints.of(settings, new RecordConfig(settings), database);
            return new RuleDifference.RulesByTable().of(fingerprint, new Table("neo4j", "t"), List.of());
        }
    }
}
