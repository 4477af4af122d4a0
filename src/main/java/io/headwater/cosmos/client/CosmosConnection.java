package io.headwater.cosmos.client;

import static io.headwater.cosmos.config.CosmosConnectionConfig.CLIENT_ID;
import static io.headwater.cosmos.config.CosmosConnectionConfig.CLIENT_SECRET;
import static io.headwater.cosmos.config.CosmosConnectionConfig.TENANT_ID;

import com.azure.core.credential.TokenCredential;
import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncDatabase;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.ThrottlingRetryOptions;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.CredentialUnavailableException;
import com.azure.identity.ManagedIdentityCredentialBuilder;
import com.azure.identity.WorkloadIdentityCredentialBuilder;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.model.Table;
import io.headwater.spi.Meters;
import java.util.List;
import java.util.function.Function;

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
        this.calls = new BlockingCalls(client, BlockingCalls.LIMIT);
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

    public static CosmosClientBuilder builder(
            CosmosConnectionConfig config, Function<CosmosConnectionConfig, TokenCredential> entraId) {
        CosmosClientBuilder builder =
                new CosmosClientBuilder().endpoint(config.endpoint()).preferredRegions(config.regions());
        builder = config.isDirect() ? builder.directMode() : builder.gatewayMode();
        return config.auth() == CosmosConnectionConfig.Auth.KEY
                ? builder.key(config.secret(CosmosConnectionConfig.KEY))
                : builder.credential(entraId.apply(config));
    }

    public static TokenCredential entraId(CosmosConnectionConfig config) {
        return switch (config.auth()) {
            case SERVICE_PRINCIPAL ->
                new ClientSecretCredentialBuilder()
                        .tenantId(config.settings().text(TENANT_ID))
                        .clientId(config.settings().text(CLIENT_ID))
                        .clientSecret(config.secret(CLIENT_SECRET))
                        .build();
            case MANAGED_IDENTITY -> {
                ManagedIdentityCredentialBuilder identity = new ManagedIdentityCredentialBuilder();
                config.given(CLIENT_ID).ifPresent(identity::clientId);
                yield identity.build();
            }
            case WORKLOAD_IDENTITY -> {
                WorkloadIdentityCredentialBuilder identity = new WorkloadIdentityCredentialBuilder();
                config.given(TENANT_ID).ifPresent(identity::tenantId);
                config.given(CLIENT_ID).ifPresent(identity::clientId);
                try {
                    yield identity.build();
                } catch (IllegalArgumentException incomplete) {
                    throw new CredentialUnavailableException(
                            "The worker lacks AZURE_TENANT_ID, AZURE_CLIENT_ID or AZURE_FEDERATED_TOKEN_FILE");
                }
            }
            case KEY -> throw new IllegalStateException("A key needs no token");
        };
    }
}
