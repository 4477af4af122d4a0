package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.neo4j.Constraints.Constraint;
import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.config.Neo4jConfig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Enterprise's constraints, which Community can't create. */
class ConstraintsTest {
    private static final Constraint UNIQUE = node("UNIQUENESS", "Person", "id", "realm");

    @Test
    void aKeyNeedsAKeyConstraintOrUniquenessWithExistence() {
        assertThat(problems(node("NODE_KEY", "Person", "id"))).isEmpty();
        assertThat(problems(UNIQUE, exists("id"), exists("realm"))).isEmpty();
        assertThat(problems(node("NODE_PROPERTY_UNIQUENESS", "Person", "id"), exists("id")))
                .isEmpty();

        assertThat(problems(UNIQUE)).singleElement().asString().contains("IS NOT NULL");
        assertThat(problems(UNIQUE, exists("id"))).hasSize(1);
        assertThat(problems(exists("id"))).hasSize(1);
        assertThat(problems(node("NODE_KEY", "Company", "id"))).hasSize(1);
        assertThat(problems(new Constraint("RELATIONSHIP_KEY", EntityKind.RELATIONSHIPS, "Person", List.of("id"))))
                .hasSize(1);
    }

    @Test
    void constraintsThatTheUserMayNotSeeMatterOnlyWhereAKeyIsNeeded() {
        assertThat(check("(:Person{+id})-->()").unreported(null, false))
                .singleElement()
                .asString()
                .contains("GRANT SHOW CONSTRAINT");
        assertThat(check("(:Person)-->(), (:Person {id: 1})").unreported(null, false))
                .isEmpty();
    }

    private static List<ConfigProblem> problems(Constraint... constraints) {
        return check("(:Person{+id})-->()")
                .unreported(new Constraints(List.of(constraints), true), false)
                .toList();
    }

    private static Neo4jKeyCheck check(String patterns) {
        HeadwaterConfig settings = ConnectorConfigs.parse(
                new Neo4jType(),
                Map.of("neo4j.uri", "bolt://127.0.0.1", "topic.prefix", "p", "neo4j.select.t", patterns));
        return new Neo4jKeyCheck(new Neo4jConfig(settings).all().get(0), List.of());
    }

    private static Constraint exists(String property) {
        return node("NODE_PROPERTY_EXISTENCE", "Person", property);
    }

    private static Constraint node(String type, String label, String... properties) {
        return new Constraint(type, EntityKind.NODES, label, List.of(properties));
    }
}
