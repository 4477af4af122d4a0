package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.runtime.StaleRowPolicy;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilteredTablesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "operations | create | false",
                "changed | price | false",
                "users | shop | false",
                "authenticated.users | shop | false",
                "metadata | {n: 1} | false",
                "operations | create, update, delete | true",
                "users | '' | true"
            })
    void aFilterMakesOnlyItsOwnTableALog(String filter, String value, boolean reconciled) {
        StaleRowPolicy policy = new StaleRowPolicy(ConnectorConfigs.parse(
                new Neo4jType(),
                Map.of(
                        "neo4j.uri",
                        "bolt://127.0.0.1:1",
                        "topic.prefix",
                        "graph",
                        "kafka.bootstrap.servers",
                        "127.0.0.1:1",
                        "neo4j.select.people",
                        "(:Person)",
                        "neo4j.select.hired",
                        "(:Person)",
                        "neo4j.select.hired." + filter,
                        value)));

        assertThat(policy.reconciles(new Table("neo4j", "people"))).isTrue();
        assertThat(policy.reconciles(new Table("neo4j", "hired"))).isEqualTo(reconciled);
        assertThat(policy.reconcilesAll()).isEqualTo(reconciled);
    }
}
