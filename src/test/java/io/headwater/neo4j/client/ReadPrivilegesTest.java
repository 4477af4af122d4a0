package io.headwater.neo4j.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.neo4j.Neo4jType;
import io.headwater.neo4j.config.Neo4jConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows as Neo4j's manual prints them. A plus is a grant, a minus a denial, and ALL the manual's GRANT MATCH. */
class ReadPrivilegesTest {
    private static final String ALL = "+ match all_properties NODE(*); + match all_properties RELATIONSHIP(*)";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (), ()-->()        | ALL                                                  |
            (:A)               | + graph_actions graph NODE(*)                        |
            (:A:B)             | + traverse graph NODE(B)                             |
            (:A)               | + access database database                           | TRAVERSE is not granted
            ()                 | + match all_properties NODE(A)                       | TRAVERSE is not granted
            (:A)               | + match all_properties FOR(n:A)WHERE(n.x=1)          | TRAVERSE is not granted
            (:A)               | ALL; - traverse graph NODE(Secret)                   | TRAVERSE is denied
            (:A)               | ALL; - match all_properties FOR(n)WHERE(n.x=1)       | TRAVERSE is denied
            (:A)               | ALL; - traverse graph RELATIONSHIP(*)                |
            (:A)               | ALL; - match property(pay) NODE(*)                   |
            (:A)               | ALL; - write graph NODE(*)                           |
            (:A {pay: 1})      | ALL; - match property(pay) NODE(*)                   | READ {pay} is denied
            (:A {pay: 1})      | + match property(name) NODE(A)                       | READ {pay} is not granted
            ()-[:R]->()        | ALL; - traverse graph RELATIONSHIP(S)                |
            ()-->()            | ALL; - traverse graph RELATIONSHIP(S)                | denied on some relationships
            ()-[:R]->()        | ALL; - traverse graph NODE(Secret)                   | denied on some nodes
            ()-[:R]->()        | + match all_properties RELATIONSHIP(R)               | all of its nodes
            ()-->(:B {x: 1})   | ALL; - read property(x) NODE(A)                      | READ {x} is denied
            (:A {+id})-[:R]->()| ALL; - read property(id) NODE(A)                     | READ {id} is denied
            """)
    void whatMayHideARow(String patterns, String rows, String obstacle) {
        HeadwaterConfig settings = ConnectorConfigs.parse(
                new Neo4jType(),
                Map.of("topic.prefix", "p", "neo4j.uri", "bolt://127.0.0.1", "neo4j.select.t", patterns));
        ReadPrivileges privileges =
                new ReadPrivileges(Stream.of(rows.replace("ALL", ALL).split("; "))
                        .map(row -> row.split(" "))
                        .map(row -> new ReadPrivileges.Privilege(row[0].equals("+"), row[1], row[2], "*", row[3]))
                        .toList());
        var found = privileges.obstacle(new Neo4jConfig(settings).all().get(0), List.of(List.of("_start", "id")));
        if (obstacle == null) {
            assertThat(found).isEmpty();
        } else {
            assertThat(found.orElseThrow()).contains(obstacle);
        }
    }
}
