package io.headwater.soak;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Json;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The stand-in gateway, on the all-versions feed, where every write can be counted. */
final class CosmosSubject implements Subject {
    private static final int MOST_PARTITIONS = 5;

    private final Gateway gateway = Gateway.start();
    private final Container container = gateway.createDatabase("soak").createContainer("rows", 2, "/name");

    @Override
    public String name() {
        return "cosmos";
    }

    @Override
    public Map<String, String> config() {
        return Map.of(
                "connector.class",
                "io.headwater.cosmos.CosmosDbSourceConnector",
                "cosmos.endpoint",
                gateway.endpoint(),
                "cosmos.key",
                gateway.readOnlyKey(),
                "cosmos.database",
                "soak",
                "cosmos.feed",
                "all-versions");
    }

    @Override
    public void load(List<String> rows) {
        rows.forEach(row -> write(row, 0));
    }

    @Override
    public void write(String row, long version) {
        container.upsert(item(row).put("version", version));
    }

    @Override
    public void delete(String row) {
        container.delete(item(row));
    }

    /** A service is never seen to restart: it drops its connections, and is unavailable for a while. */
    @Override
    public void restart() {
        during(Fault.cut(), Duration.ofSeconds(1));
        during(Fault.status(503, 0), Duration.ofSeconds(3));
    }

    /** What moves keys to other servers here is a split; once there are many partitions, a migration. */
    @Override
    public void elect(Random random) {
        int partitions = container.partitionIds().size();
        if (partitions < MOST_PARTITIONS) {
            container.split(random.nextInt(partitions));
        } else {
            during(Fault.status(410, 1008), Duration.ofSeconds(1));
        }
    }

    @Override
    public void cut(Duration time) {
        during(Fault.cut(), time);
    }

    @Override
    public void blackHole(Duration time) {
        during(Fault.hang(), time);
    }

    @Override
    public void throttle(Duration time) {
        during(Fault.throttle(Duration.ofMillis(100)), time);
    }

    @Override
    public void close() {
        gateway.close();
    }

    private void during(Fault fault, Duration time) {
        try (fault) {
            gateway.inject(fault);
            Wait.sleep(time);
        }
    }

    private static ObjectNode item(String row) {
        return Json.MAPPER.createObjectNode().put("id", row).put("name", row);
    }
}
