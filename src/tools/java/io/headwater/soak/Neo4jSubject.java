package io.headwater.soak;

import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Ports;
import io.headwater.rig.Proxy;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Real Neo4j Community, as it comes or with the stand-in's change feed. It has no cluster, so only that feed can answer
 * as a cluster or an overloaded server would. Without it, such faults are a cut connection.
 */
final class Neo4jSubject implements Subject {
    private final boolean hasFeed;
    private final StandIn neo4j;
    private final Proxy proxy;

    Neo4jSubject(Feed feed) {
        hasFeed = feed != Feed.NONE;
        neo4j = hasFeed ? StandIn.start() : StandIn.start(StandIn.Option.NO_CDC);
        proxy = new Proxy(neo4j.port());
        neo4j.run("CREATE CONSTRAINT FOR (n:Row) REQUIRE n.name IS UNIQUE");
    }

    @Override
    public String name() {
        return hasFeed ? "neo4j-cdc" : "neo4j-community";
    }

    @Override
    public Feed feed() {
        return hasFeed ? Feed.EVERY_CHANGE : Feed.NONE;
    }

    @Override
    public Map<String, String> config() {
        Map<String, String> config = new HashMap<>(neo4j.connection());
        config.put("connector.class", "io.headwater.neo4j.Neo4jSourceConnector");
        config.put("neo4j.uri", "bolt://" + Ports.HOST + ":" + proxy.port());
        config.put("neo4j.select.rows", "(:Row)");
        if (!hasFeed) {
            config.putAll(Map.of("neo4j.feed", "none", "reconcile.interval", "1s"));
        }
        return config;
    }

    @Override
    public String otherKey() {
        return "name";
    }

    @Override
    public List<Row> rows() {
        return neo4j.run("MATCH (n:Row) RETURN properties(n)").stream()
                .map(row -> Row.of(row.get(0).asMap()))
                .toList();
    }

    @Override
    public void insert(List<Row> rows) {
        create("Row", rows);
    }

    @Override
    public void write(Row row) {
        neo4j.run(
                "MERGE (n:Row {name: $row.name}) WITH n WHERE coalesce(n.version, -1) <> $row.version SET n = $row",
                Map.of("row", row.fields()));
    }

    @Override
    public void delete(List<String> rows) {
        neo4j.run("MATCH (n:Row) WHERE n.name IN $rows DELETE n", Map.of("rows", rows));
    }

    /** A table is the nodes of a label, so they are all deleted. */
    @Override
    public Set<Effect> drop(List<Row> rows) {
        neo4j.run("MATCH (n:Row) DELETE n");
        insert(rows);
        return Set.of();
    }

    /** As after a real restore, the rows have other element ids, and change data capture was off. */
    @Override
    public Set<Effect> restore(List<Row> rows) {
        if (!hasFeed) {
            drop(rows);
            return Set.of(Effect.CLEAR);
        }
        proxy.cut();
        neo4j.mode(Mode.OFF);
        drop(rows);
        neo4j.mode(Mode.FULL);
        proxy.heal();
        return Set.of(Effect.SNAPSHOT, Effect.GAP, Effect.CLEAR);
    }

    /** The label passes to other nodes, in one transaction. */
    @Override
    public Set<Effect> rename(List<Row> rows, Random random) {
        neo4j.run("MATCH (n:Archive) DELETE n");
        create("Staging", rows);
        neo4j.run("""
                MATCH (old:Row) REMOVE old:Row SET old:Archive WITH count(*) AS archived
                MATCH (n:Staging) REMOVE n:Staging SET n:Row""");
        return Set.of(Effect.CLEAR);
    }

    @Override
    public Set<Effect> losePosition(Runnable writes) {
        proxy.cut();
        writes.run();
        if (hasFeed) {
            neo4j.prune();
        }
        proxy.heal();
        return hasFeed ? Set.of(Effect.SNAPSHOT, Effect.GAP) : Set.of();
    }

    @Override
    public void restart() {
        neo4j.restart();
        // A cold server takes seconds of CPU to plan its first such commands, which a connector's validation would wait
        // for.
        neo4j.run("SHOW DATABASES YIELD name, options WHERE options.txLogEnrichment = 'DIFF' RETURN name");
        neo4j.run("SHOW CONSTRAINTS YIELD type RETURN type");
    }

    @Override
    public void elect(Random random) {
        if (!hasFeed) {
            cut(Duration.ofSeconds(1));
            return;
        }
        neo4j.failOnce("Neo.TransientError.General.DatabaseUnavailable");
        neo4j.lag(1 + random.nextInt(20));
        Wait.sleep(Duration.ofSeconds(2));
        neo4j.lag(0);
    }

    @Override
    public void cut(Duration time) {
        proxy.cut();
        Wait.sleep(time);
        proxy.heal();
    }

    /** It ends with a reset, which spares the two minutes after which the driver gives a silent connection up. */
    @Override
    public void blackHole(Duration time) {
        proxy.blackHole();
        Wait.sleep(time);
        cut(Duration.ZERO);
    }

    @Override
    public void throttle(Duration time) {
        if (!hasFeed) {
            cut(time.dividedBy(4));
            return;
        }
        for (int i = 0; i < 4; i++) {
            neo4j.failOnce("Neo.TransientError.General.MemoryPoolOutOfMemoryError");
            Wait.sleep(time.dividedBy(4));
        }
    }

    @Override
    public void close() {
        proxy.close();
        neo4j.close();
    }

    private void create(String label, List<Row> rows) {
        neo4j.run(
                "UNWIND $rows AS row CREATE (n:" + label + ") SET n = row",
                Map.of("rows", rows.stream().map(Row::fields).toList()));
    }
}
