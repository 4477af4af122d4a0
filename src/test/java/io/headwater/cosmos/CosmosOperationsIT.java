package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.gateway.Fault;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.cosmos.gateway.Request;
import io.headwater.rig.Json;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an operator sees: validation, metrics, failures and the log. */
class CosmosOperationsIT {
    private final Worker worker = Stack.exactlyOnce();
    private final Gateway gateway = TestAccount.standIn().gateway();
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 2, "/type");

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    @Tag("slow")
    void validationReportsOnTheRightSettingAndEndsOnASilentAccount() {
        String wrongKey = Gateway.foreignKey();
        assertThat(validate()).isEmpty();
        assertThat(validate("cosmos.key=" + wrongKey)).containsOnlyKeys("cosmos.key");
        assertThat(validate("cosmos.database=nowhere")).containsOnlyKeys("cosmos.database");
        assertThat(validate("fields.exclude=type")).containsOnlyKeys("fields.exclude");
        database.inject(Fault.hang());
        assertThat(validate()).containsOnlyKeys("cosmos.endpoint");
        assertThat(worker.log()).doesNotContain(wrongKey);
    }

    @Test
    void theCapHoldsOverAllTasksAndTheMetricsShowUnitsAndThrottling() throws IOException {
        IntStream.range(0, 400)
                .forEach(i -> items.upsert("{'id':'" + i + "','type':" + i + ",'pad':'" + "x".repeat(800) + "'}"));
        try (Followed followed = new Followed(
                        worker,
                        database,
                        Followed.JSON,
                        "tasks.max=2",
                        "poll.interval=1s",
                        "cosmos.max.ru.per.second=100");
                JMXConnector jmx = worker.jmx()) {
            followed.connector.awaitTasks(2);
            followed.await(400);
            FeedCharge charge = FeedCharge.of(database.log());
            // Each of the two generations of tasks may spend its first half second at once.
            assertThat(charge.requestUnits()).isLessThan(100 * (charge.seconds() + 1.5));

            database.inject(Fault.throttle(Duration.ofMillis(100))
                    .on(Request::isFeedRead)
                    .times(3));
            MBeanServerConnection beans = jmx.getMBeanServerConnection();
            followed.connector.await("the metric", () -> total(beans, followed, "throttled-requests-total") == 3);
            followed.connector.await("the metric", () -> total(beans, followed, "request-units-total") > 0);
        }
    }

    @Test
    void aRevokedKeyFailsTheTaskAndNeitherKeyNorContentShowsAnywhere() {
        items.upsert("{'id':'a','type':'t','diagnosis':'confidential-content'}");
        try (Followed followed = new Followed(worker, database)) {
            followed.await(1);
            database.inject(Fault.status(401, 0).on(Request::isFeedRead));
            String trace = followed.connector.awaitFailure();

            assertThat(trace).contains("rejects the credentials", "cosmos.key");
            assertThat(trace + followed.connector.offsets() + followed.status.messages() + worker.log())
                    .doesNotContain(gateway.readOnlyKey(), "confidential-content", "sig=", "sig%3");
        }
    }

    @Test
    void anOffsetCanBeMovedBackOverRestButNotToOneWithAGap() {
        TestContainer single = database.container("single", 1, "/id");
        try (Followed followed =
                new Followed(worker, database, "cosmos.include=single", "start.from=now").awaitStart()) {
            followed.connector.stop();
            JsonNode start = followed.connector.offsets();
            single.upsert("{'id':'a'}");
            followed.connector.resume();
            followed.await(1);
            followed.connector.stop();

            assertThatThrownBy(() -> followed.connector.alterOffsets(
                            Json.parse(start.toString().replace("range=-FF", "range=-7F"))))
                    .hasMessageContaining("must make up the split's range");
            assertThatThrownBy(() -> followed.connector.alterOffsets(
                            Json.parse(start.toString().replace("\"position\":\"none\"", "\"position\":\"7\""))))
                    .hasMessageContaining("only lists the other splits");
            followed.connector.alterOffsets(start);
            followed.connector.resume();

            assertThat(followed.await(2))
                    .extracting(message -> message.after().path("id").asText())
                    .containsExactly("a", "a");
        }
    }

    @Test
    void aTaskThatWaitsOnASilentAccountStopsInTime() {
        items.upsert("{'id':'a','type':'t'}");
        try (Followed followed = new Followed(worker, database)) {
            followed.await(1);
            Fault silence = database.inject(Fault.hang());
            Wait.forThis("hanging requests").until(() -> silence.hits() >= 3);

            followed.connector.stop();

            assertThat(worker.log()).doesNotContain("Graceful stop of task " + followed.prefix + "-");
        }
    }

    private Map<String, List<String>> validate(String... settings) {
        Map<String, String> config = database.config(settings);
        config.putAll(Map.of("name", "validated", "topic.prefix", "validated"));
        config.put("kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        return worker.validate(config);
    }

    private static double total(MBeanServerConnection beans, Followed followed, String metric)
            throws IOException, JMException {
        double total = 0;
        for (ObjectName name : beans.queryNames(new ObjectName("*:connector=" + followed.prefix + ",*"), null)) {
            for (MBeanAttributeInfo attribute : beans.getMBeanInfo(name).getAttributes()) {
                if (attribute.getName().equals(metric)) {
                    total += ((Number) beans.getAttribute(name, metric)).doubleValue();
                }
            }
        }
        return total;
    }
}
