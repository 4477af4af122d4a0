package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code on.drop=truncate} sends its record only where it is known to keep its place among the rows. */
@Tag("slow")
class TruncateIT {
    @Test
    void theTaskStopsUnlessItSeesThatTheTopicHasOnePartition() throws Exception {
        try (Shop shop = new Shop();
                Admin admin = Stack.broker().admin()) {
            admin.createTopics(List.of(new NewTopic(shop.topic("wide"), 3, (short) 1)))
                    .all()
                    .get();
            shop.insert("narrow", 1);
            shop.insert("wide", 1);
            Connector connector = shop.start(Stack.exactlyOnce(), "on.drop=truncate", "kafka.bootstrap.servers=");
            shop.awaitLive(connector, shop.topic("wide"), 1);
            Shop.awaitIdle(connector);

            shop.table("narrow").drop();
            assertThat(connector.awaitFailure()).contains("Without kafka.bootstrap.servers", "on.drop=announce");
            assertThat(shop.messages(shop.topic("narrow")))
                    .extracting(Message::op)
                    .containsExactly("r");
            Shop.revive(
                    connector, Map.of("kafka.bootstrap.servers", Stack.broker().bootstrapServers()));
            connector.awaitAsserted(
                    "the truncate",
                    () -> assertThat(shop.messages(shop.topic("narrow")))
                            .extracting(Message::op)
                            .containsExactly("r", "t"));

            shop.table("wide").drop();
            assertThat(connector.awaitFailure()).contains(shop.topic("wide") + " has 3", "on.drop=delete");
            assertThat(shop.messages(shop.topic("wide")))
                    .extracting(Message::op)
                    .containsExactly("r");
            Shop.revive(connector, Map.of("on.drop", "delete"));
            shop.awaitLive(connector, shop.topic("wide"));
        }
    }
}
