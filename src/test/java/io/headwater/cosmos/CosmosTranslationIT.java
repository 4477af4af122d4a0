package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.audit.AuditProcess;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The zip's {@code bin/headwater-translate}, and a worker that runs what it prints. */
class CosmosTranslationIT {
    @Test
    void microsoftsConfigBecomesOneThatWritesItsTopic() {
        try (TestDatabase database = TestAccount.best().newDatabase()) {
            database.container("items", 1, "/type").upsert("{'id':'pear','type':'fruit','pin':1}");
            String topic = Stack.name("groceries");
            Map<String, String> theirs = new HashMap<>(Map.of(
                    "name",
                    Stack.name("old"),
                    "connector.class",
                    "com.azure.cosmos.kafka.connect.CosmosSourceConnector",
                    "azure.cosmos.account.endpoint",
                    database.config().get("cosmos.endpoint"),
                    "azure.cosmos.account.key",
                    database.config().get("cosmos.key"),
                    "azure.cosmos.source.database.name",
                    database.name(),
                    "azure.cosmos.source.containers.includedList",
                    "items",
                    "azure.cosmos.source.containers.topicMap",
                    topic + "#items",
                    "key.converter",
                    "org.apache.kafka.connect.storage.StringConverter"));
            theirs.putAll(Map.of(
                    "topic.creation.default.partitions", "1",
                    "topic.creation.default.replication.factor", "1",
                    "transforms", "hide",
                    "transforms.hide.type", "org.apache.kafka.connect.transforms.ReplaceField$Value",
                    "transforms.hide.exclude", "pin"));

            AuditProcess command = AuditProcess.translate(
                    theirs, "--bootstrap-server", Stack.broker().bootstrapServers());

            assertThat(command.status()).as(command.progress()).isZero();
            JsonNode request = Json.parse(String.join("\n", command.report()));
            try (Connector connector = Stack.exactlyOnce()
                            .create(
                                    request.get("name").asText(),
                                    Json.MAPPER.convertValue(request.get("config"), new TypeReference<>() {}));
                    TopicReader rows = Stack.broker().read(topic)) {
                connector.await("the item", () -> !rows.messages().isEmpty());
                Message row = rows.messages().get(0);
                assertThat(row.key()).isEqualTo("pear");
                assertThat(row.json().fieldNames())
                        .toIterable()
                        .contains("type", "_etag")
                        .doesNotContain("pin");
            }
        }
    }
}
