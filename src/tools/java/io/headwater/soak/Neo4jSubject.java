package io.headwater.soak;

import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Ports;
import io.headwater.rig.Proxy;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Real Neo4j Community with the stand-in's change feed. It has no cluster, so it only answers as a cluster would. */
final class Neo4jSubject implements Subject {
    private final StandIn neo4j = StandIn.start();
    private final Proxy proxy = new Proxy(neo4j.port());

    @Override
    public String name() {
        return "neo4j";
    }

    @Override
    public Map<String, String> config() {
        Map<String, String> config = new HashMap<>(neo4j.connection());
        config.put("connector.class", "io.headwater.neo4j.Neo4jSourceConnector");
        config.put("neo4j.uri", "bolt://" + Ports.HOST + ":" + proxy.port());
        config.put("neo4j.select.rows", "(:Row)");
        return config;
    }

    @Override
    public void load(List<String> rows) {
        neo4j.run("CREATE CONSTRAINT FOR (n:Row) REQUIRE n.name IS UNIQUE");
        neo4j.run("UNWIND $rows AS row CREATE (:Row {name: row, version: 0})", Map.of("rows", rows));
    }

    @Override
    public void write(String row, long version) {
        neo4j.run(
                "MERGE (n:Row {name: $row}) WITH n WHERE coalesce(n.version, -1) <> $version SET n.version = $version",
                Map.of("row", row, "version", version));
    }

    @Override
    public void delete(String row) {
        neo4j.run("MATCH (n:Row {name: $row}) DELETE n", Map.of("row", row));
    }

    @Override
    public void restart() {
        neo4j.restart();
    }

    @Override
    public void elect(Random random) {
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
}
