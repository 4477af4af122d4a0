package io.headwater.neo4j;

import io.headwater.neo4j.client.EntityKind;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.value.KeyConstraints;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.neo4j.driver.Record;
import org.neo4j.driver.Value;

/**
 * A database's constraints, as far as they give changes their keys: a key constraint does, and so does uniqueness with
 * an existence constraint on each of its properties.
 *
 * @param hasExistence whether the edition has existence constraints. Where it has none, uniqueness is all there is to ask for
 */
record Constraints(List<Constraint> all, boolean hasExistence) {
    static final String QUERY =
            "SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties RETURN type, entityType, labelsOrTypes[0], properties";

    /** Its {@code type} is as SHOW CONSTRAINTS spells it, which differs between versions. Its owner is a label or a type. */
    record Constraint(String type, EntityKind kind, String owner, List<String> properties) {
        static Constraint of(Record row) {
            return new Constraint(
                    row.get(0).asString(),
                    row.get(1).asString().equals("NODE") ? EntityKind.NODES : EntityKind.RELATIONSHIPS,
                    row.get(2).asString(""),
                    row.get(3).isNull() ? List.of() : row.get(3).asList(Value::asString));
        }
    }

    static final String EDITION = "CALL dbms.components() YIELD edition RETURN edition";

    static Constraints read(Neo4jConnection connection) {
        boolean community = connection.texts(EDITION).contains("community");
        return new Constraints(connection.all(QUERY, Map.of(), Constraint::of), !community);
    }

    KeyConstraints keys() {
        return new KeyConstraints(keysOf(EntityKind.NODES), keysOf(EntityKind.RELATIONSHIPS));
    }

    private Map<String, List<List<String>>> keysOf(EntityKind kind) {
        return all.stream()
                .filter(constraint -> constraint.kind == kind && isKey(constraint))
                .collect(Collectors.groupingBy(
                        Constraint::owner, Collectors.mapping(Constraint::properties, Collectors.toList())));
    }

    /** Whether the property is in a key of one of the pattern's labels or of its type; of any, if it names none. */
    boolean isKey(Pattern pattern, String property) {
        Set<String> owners = pattern.labels();
        return all.stream()
                .anyMatch(constraint -> constraint.kind == EntityKind.of(pattern)
                        && (owners.isEmpty() || owners.contains(constraint.owner))
                        && constraint.properties.contains(property)
                        && isKey(constraint));
    }

    private boolean isKey(Constraint constraint) {
        return constraint.type.endsWith("KEY") || (constraint.type.endsWith("UNIQUENESS") && mustExist(constraint));
    }

    private boolean mustExist(Constraint unique) {
        return !hasExistence
                || unique.properties.stream()
                        .allMatch(property -> all.stream()
                                .anyMatch(other -> other.type.endsWith("PROPERTY_EXISTENCE")
                                        && other.kind == unique.kind
                                        && other.owner.equals(unique.owner)
                                        && other.properties.contains(property)));
    }
}
