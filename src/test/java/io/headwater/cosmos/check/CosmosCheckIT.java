package io.headwater.cosmos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.audit.AuditProcess;
import io.headwater.cosmos.gateway.Gateway;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CosmosCheckIT {
    @Test
    void theZipsCommandPassesOnTheStandIn() {
        try (Gateway gateway = Gateway.start()) {
            AuditProcess check = AuditProcess.check(Map.of(
                    "connector.class",
                    "io.headwater.cosmos.CosmosDbSourceConnector",
                    "cosmos.endpoint",
                    gateway.endpoint(),
                    "cosmos.key",
                    gateway.key(),
                    "cosmos.database",
                    "shop"));

            assertThat(check.outcome()).isEqualTo("9 hold, 0 broken, 8 untried, 0 errors.");
            assertThat(check.status()).isZero();
            assertThat(gateway.databaseNames()).isEmpty();
        }
    }
}
