package io.headwater.cosmos.client;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncDatabase;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.ThrottlingRetryOptions;
import io.headwater.model.Table;
import io.headwater.spi.Meters;
import java.util.List;

/** One client of one database. It can only read. */
public final class CosmosConnection implements AutoCloseable {
    private static final String NO_METADATA_PROBE = "COSMOS.DISABLE_IMDS_ACCESS";

    private final CosmosAsyncClient client;
    private final CosmosAsyncDatabase database;
    private final RequestUnitMeter meter;
    private final RawPages pages;
    private final BlockingCalls calls;

    /** Connects. A rate of 0 request units a second is no limit. */
    public CosmosConnection(CosmosClientBuilder builder, String database, double unitsPerSecond, Meters meters) {
        // Otherwise the SDK asks the Azure instance metadata address for a machine id, for its telemetry alone.
        System.getProperties().putIfAbsent(NO_METADATA_PROBE, "true");
        this.meter = new RequestUnitMeter(new RequestUnitLimiter(unitsPerSecond), meters);
        this.client = builder.userAgentSuffix("Headwater")
                .throttlingRetryOptions(new ThrottlingRetryOptions().setMaxRetryWaitTime(BlockingCalls.THROTTLE_LIMIT))
                .buildAsyncClient();
        this.calls = new BlockingCalls(client);
        this.pages = new RawPages(client);
        this.database = client.getDatabase(database);
    }

    public List<ContainerMetadata> containers() {
        try {
            return calls.await(
                    database.readAllContainers().map(ContainerMetadata::of).collectList());
        } catch (CosmosException e) {
            throw CosmosErrors.isMissing(e) ? CosmosErrors.missingDatabase(database.getId()) : e;
        }
    }

    public ContainerClient container(String name) {
        return new ContainerClient(new Table(database.getId(), name), database.getContainer(name), meter, pages, calls);
    }

    @Override
    public void close() {
        client.close();
    }
}
