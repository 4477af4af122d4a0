package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Stack;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A container that is dropped while it has no split gets one, which sends the drop. */
@Tag("slow")
class CosmosUnseenDropsIT {
    @Test
    void whileItIsExcludedOrBeforeAReset() {
        try (TestDatabase database = TestAccount.best().newDatabase()) {
            TestContainer excluded = withItem(database, "excluded");
            TestContainer reset = withItem(database, "reset");
            withItem(database, "kept");
            try (Followed followed = new Followed(
                    Stack.exactlyOnce(),
                    database,
                    "kafka.bootstrap.servers=" + Stack.broker().bootstrapServers())) {
                followed.await(3);
                change(followed, "excluded");
                followed.connector.await(
                        "a list without it", () -> followed.notices("tables").size() >= 2);
                excluded.drop();
                change(followed, "");
                followed.connector.await(
                        "its delete", () -> followed.rows.replay().size() == 2);

                followed.connector.stop();
                followed.connector.resetOffsets();
                reset.drop();
                followed.connector.resume();
                followed.connector.await(
                        "the other delete", () -> followed.rows.replay().size() == 1);
                assertThat(followed.rows.replay().keySet())
                        .singleElement()
                        .asString()
                        .contains("kept");
                assertThat(followed.notices("drop")).containsOnly("excluded", "reset");
                followed.connector.await(
                        "their splits to end",
                        () -> !followed.connector.taskConfigs().toString().matches(".*/(excluded|reset).*"));
            }
        }
    }

    private static TestContainer withItem(TestDatabase database, String name) {
        TestContainer container = database.container(name, 2, "/id");
        container.upsert("{'id':'" + name + "'}");
        return container;
    }

    private static void change(Followed followed, String exclude) {
        followed.connector.stop();
        followed.connector.patch(Map.of("cosmos.exclude", exclude));
        followed.connector.resume();
    }
}
