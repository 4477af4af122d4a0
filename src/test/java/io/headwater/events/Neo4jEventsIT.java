package io.headwater.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.rig.Stack;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class Neo4jEventsIT extends Events {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final String label = Stack.name("Event");

    Neo4jEventsIT() {
        AutoCloseable unused = keep(() -> neo4j.run("MATCH (n:%1$s|Stock%1$s) DELETE n".formatted(label)));
    }

    @Override
    Map<String, String> config() {
        return with(
                neo4j.connection(),
                "connector.class",
                "io.headwater.neo4j.Neo4jSourceConnector",
                "neo4j.select.rows",
                "(:" + label + ")",
                "neo4j.select.stock",
                "(:Stock" + label + ")");
    }

    @Override
    String database() {
        return Neo4jServer.DATABASE;
    }

    @Override
    void commit(List<Map<String, Object>> inserts, List<String> thenDeleted) {
        neo4j.run("""
                FOREACH (row IN [r IN $rows WHERE r.stock IS NULL] | CREATE (n:%1$s) SET n = row)
                FOREACH (row IN [r IN $rows WHERE r.stock] | CREATE (n:Stock%1$s) SET n = row)
                WITH 1 AS done MATCH (n:%1$s) WHERE n.name IN $names DELETE n
                """.formatted(label), Map.of("rows", inserts, "names", thenDeleted));
    }

    @Override
    void update(String name) {
        neo4j.run("MATCH (n:%s {name: $name}) SET n.payload = 'changed'".formatted(label), Map.of("name", name));
    }

    /** Neo4j logs a transaction's net effect. */
    @Override
    boolean reportsRowsThatWereNeverCommitted() {
        return false;
    }

    @Test
    void withoutAFeedBothAreRefused() {
        assertThat(refusals("neo4j.feed", "none", "record.transactions", "true", "outbox.tables", "rows"))
                .containsKeys("record.transactions", "outbox.tables");
    }
}
