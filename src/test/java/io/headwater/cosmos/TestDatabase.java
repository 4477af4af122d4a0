package io.headwater.cosmos;

import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.azure.cosmos.models.ThroughputProperties;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.cosmos.gateway.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A database of one test. Closing it drops it. */
public final class TestDatabase implements AutoCloseable {
    /** The service gives a new container one physical partition for each 6,000 request units a second. */
    private static final int THROUGHPUT_PER_PARTITION = 6000;

    private final TestAccount account;
    private final String name = "hw" + UUID.randomUUID().toString().substring(0, 8);
    private final List<Fault> faults = new ArrayList<>();

    TestDatabase(TestAccount account) {
        this.account = account;
        account.client().createDatabase(name);
    }

    public String name() {
        return name;
    }

    /** A connector's class and connection, then these settings, each as {@code name=value}. */
    public Map<String, String> config(String... settings) {
        Map<String, String> config = new HashMap<>();
        config.put("connector.class", "io.headwater.cosmos.CosmosDbSourceConnector");
        config.put("cosmos.endpoint", account.endpoint());
        config.put("cosmos.key", account.readKey());
        config.put("cosmos.database", name);
        for (String setting : settings) {
            int equals = setting.indexOf('=');
            config.put(setting.substring(0, equals), setting.substring(equals + 1));
        }
        return config;
    }

    /** Items with a {@code ttl} expire in it. */
    public TestContainer container(String container, int partitions, String... keyPaths) {
        return container(container, partitions, PartitionKeyDefinitionVersion.V2, keyPaths);
    }

    TestContainer container(String container, int partitions, PartitionKeyDefinitionVersion hash, String... keyPaths) {
        PartitionKeyDefinition key = new PartitionKeyDefinition()
                .setPaths(List.of(keyPaths))
                .setKind(keyPaths.length > 1 ? PartitionKind.MULTI_HASH : PartitionKind.HASH)
                .setVersion(hash);
        var database = account.client().getDatabase(name);
        database.createContainer(
                new CosmosContainerProperties(container, key).setDefaultTimeToLiveInSeconds(-1),
                ThroughputProperties.createManualThroughput((partitions - 1) * THROUGHPUT_PER_PARTITION + 1000));
        Gateway gateway = account.gateway();
        return new TestContainer(
                database.getContainer(container),
                List.of(keyPaths),
                gateway == null ? null : gateway.database(name).container(container));
    }

    /** Only on the stand-in: a fault for this database's requests, until the test ends. */
    Fault inject(Fault fault) {
        faults.add(fault);
        return account.gateway().inject(fault.on(this::isOwn));
    }

    /** Only on the stand-in. */
    List<Gateway.Served> log() {
        return account.gateway().log(this::isOwn);
    }

    @Override
    public void close() {
        faults.forEach(Fault::close);
        account.client().getDatabase(name).delete();
    }

    private boolean isOwn(Request request) {
        return request.path().size() > 1 && request.path().get(1).equals(name);
    }
}
