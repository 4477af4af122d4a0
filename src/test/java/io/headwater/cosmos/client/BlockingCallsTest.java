package io.headwater.cosmos.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosClientBuilder;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.TestCertificates;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Fails if an upgrade of the SDK changes its internal manager of regions. */
class BlockingCallsTest {
    @Test
    void afterATimeoutReadsGoToTheNextRegion() {
        System.setProperty("COSMOS.DISABLE_IMDS_ACCESS", "true");
        TestCertificates.trustInThisJvm();
        try (Gateway gateway = Gateway.start().withRegions("West Europe", "North Europe");
                CosmosAsyncClient client = new CosmosClientBuilder()
                        .endpoint(gateway.endpoint())
                        .key(gateway.key())
                        .preferredRegions(List.of("West Europe", "North Europe"))
                        .gatewayMode()
                        .buildAsyncClient()) {
            gateway.createDatabase("shop");
            BlockingCalls calls = new BlockingCalls(client, BlockingCalls.LIMIT);
            calls.await(client.getDatabase("shop").read());
            int before = gateway.log(gateway.in("North Europe")
                            .and(request -> request.path().contains("shop")))
                    .size();

            assertThatThrownBy(() -> new BlockingCalls(client, Duration.ZERO).await(Mono.never()))
                    .hasMessageContaining("did not answer");
            calls.await(client.getDatabase("shop").read());

            assertThat(before).isZero();
            assertThat(gateway.log(gateway.in("North Europe")
                            .and(request -> request.path().contains("shop"))))
                    .isNotEmpty();
        }
    }
}
