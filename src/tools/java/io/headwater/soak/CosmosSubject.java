package io.headwater.soak;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Database;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Json;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** The stand-in gateway. Items are deleted outright, which the latest-version feed does not report. */
final class CosmosSubject implements Subject {
    private static final int MOST_PARTITIONS = 5;
    private static final Set<Effect> NEW_CONTAINER = Set.of(Effect.SNAPSHOT, Effect.GAP, Effect.CLEAR);

    private final Feed feed;
    private final Gateway gateway = Gateway.start();
    private final Database database = gateway.createDatabase("soak");
    private volatile Container container = createContainer();

    CosmosSubject(Feed feed) {
        this.feed = feed;
    }

    @Override
    public String name() {
        return feed == Feed.EVERY_CHANGE ? "cosmos-all" : "cosmos-latest";
    }

    @Override
    public Feed feed() {
        return feed;
    }

    @Override
    public Map<String, String> config() {
        Map<String, String> config = new HashMap<>();
        config.put("connector.class", "io.headwater.cosmos.CosmosDbSourceConnector");
        config.put("cosmos.endpoint", gateway.endpoint());
        config.put("cosmos.key", gateway.readOnlyKey());
        config.put("cosmos.database", "soak");
        config.put("discovery.interval", "2s");
        config.putAll(
                feed == Feed.EVERY_CHANGE ? Map.of("cosmos.feed", "all-versions") : Map.of("reconcile.interval", "2s"));
        return config;
    }

    @Override
    public String otherKey() {
        return "id,name";
    }

    @Override
    public List<Row> rows() {
        return container.items().stream().map(Row::of).toList();
    }

    @Override
    public void insert(List<Row> rows) {
        rows.forEach(this::write);
    }

    @Override
    public void write(Row row) {
        container.upsert(item(row.name()).put("version", row.version()).put("text", row.text()));
    }

    @Override
    public void delete(List<String> rows) {
        rows.forEach(row -> container.delete(item(row)));
    }

    @Override
    public Set<Effect> drop(List<Row> rows) {
        database.dropContainer("rows");
        container = createContainer();
        insert(rows);
        return NEW_CONTAINER;
    }

    /** The stand-in restores a container as it last was. These writes go with its log, unless a read comes in between. */
    @Override
    public Set<Effect> restore(List<Row> rows) {
        Set<String> kept = rows.stream().map(Row::name).collect(Collectors.toSet());
        delete(rows().stream().map(Row::name).filter(row -> !kept.contains(row)).toList());
        insert(rows);
        try {
            container = database.restoreContainer("rows");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        return NEW_CONTAINER;
    }

    /** A container can't be renamed, so its items are copied into a new one. */
    @Override
    public Set<Effect> rename(List<Row> rows, Random random) {
        return drop(rows);
    }

    /** A position on the latest-version feed never expires. */
    @Override
    public Set<Effect> losePosition(Runnable writes) {
        try (Fault cut = Fault.cut()) {
            gateway.inject(cut);
            writes.run();
            container.advance();
            container.expireHistory();
        }
        return feed == Feed.EVERY_CHANGE ? Set.of(Effect.SNAPSHOT, Effect.GAP) : Set.of();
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

    private Container createContainer() {
        return database.createContainer("rows", 2, "/name");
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
