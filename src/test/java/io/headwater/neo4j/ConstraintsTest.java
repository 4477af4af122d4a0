package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.neo4j.Constraints.Constraint;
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
        assertThat(problems(new Constraint("RELATIONSHIP_KEY", Kind.RELATIONSHIPS, "Person", List.of("id"))))
                .hasSize(1);
    }

    @Test
    void constraintsThatTheUserMayNotSeeMatterOnlyWhereAKeyIsNeeded() {
        assertThat(check("(:Person{+id})-->()").untold(null, false))
                .singleElement()
                .asString()
                .contains("GRANT SHOW CONSTRAINT");
        assertThat(check("(:Person)-->(), (:Person {id: 1})").untold(null, false))
                .isEmpty();
    }

    private static List<Problem> problems(Constraint... constraints) {
        return check("(:Person{+id})-->()")
                .untold(new Constraints(List.of(constraints), true), false)
                .toList();
    }

    private static KeyCheck check(String patterns) {
        Settings settings = new Settings(
                new Neo4jType(),
                Map.of("neo4j.uri", "bolt://127.0.0.1", "topic.prefix", "p", "neo4j.select.t", patterns));
        return new KeyCheck(new Selections(settings).all().get(0), List.of());
    }

    private static Constraint exists(String property) {
        return node("NODE_PROPERTY_EXISTENCE", "Person", property);
    }

    private static Constraint node(String type, String label, String... properties) {
        return new Constraint(type, Kind.NODES, label, List.of(properties));
    }
}
