package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** After partitions were added, a key's last records agree on all of them, so a replay in any order gives the table. */
@Tag("slow")
class AddedPartitionsIT {
    private static final int[] IDS = IntStream.range(0, 12).toArray();

    private final Shop shop = new Shop();
    private final String topic = shop.topic("rows");

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void whileTheConnectorWasStopped() throws Exception {
        shop.insert("rows", IDS);
        Connector connector = shop.start(Stack.exactlyOnce());
        shop.awaitLive(connector, topic, IDS);
        Shop.awaitIdle(connector);
        connector.stop();
        addPartitions();
        shop.delete("rows", 0, 1, 2, 3, 4, 5);
        update(1);
        connector.resume();
        awaitAgreement(connector, 6, 1);
        assertThat(shop.messages(topic)).anyMatch(message -> message.partition() > 0);
        shop.table("rows").drop();
        shop.awaitLive(connector, topic);
    }

    @Test
    void whileItRunsAndAfterEachLaterChange() throws Exception {
        shop.insert("rows", IDS);
        Connector connector = shop.start(Stack.atLeastOnce(), "producer.override.metadata.max.age.ms=500");
        shop.awaitLive(connector, topic, IDS);
        Shop.awaitIdle(connector);
        addPartitions();
        int[] version = {0};
        connector.await("the producer to use the new partitions", () -> {
            update(++version[0]);
            return shop.messages(topic).stream().anyMatch(message -> message.partition() > 0);
        });
        awaitAgreement(connector, 12, version[0]);

        shop.delete("rows", 0, 1, 2, 3, 4, 5);
        update(-1);
        awaitAgreement(connector, 6, -1);

        // A restart compares once more, and finds nothing to send.
        Shop.awaitIdle(connector);
        connector.stop();
        int done = shop.status("reconcile-done").size();
        connector.resume();
        connector.await("a comparison", () -> shop.status("reconcile-done").size() > done);
        assertThat(shop.status("reconcile-done").get(done).toString()).contains("0 stale rows deleted, 0 rows sent");

        // The old partitions end in these keys' tombstones.
        shop.insert("rows", 0, 1, 2, 3, 4, 5);
        update(-2);
        awaitAgreement(connector, 12, -2);
    }

    private void addPartitions() throws Exception {
        try (Admin admin = Stack.broker().admin()) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(4)))
                    .all()
                    .get();
        }
    }

    private void update(int version) {
        shop.table("rows").updateMany(new Document(), new Document("$set", new Document("version", version)));
    }

    /** Waits until the last {@code rows} ids have that version on each of their partitions, and the others are gone. */
    private void awaitAgreement(Connector connector, int rows, int version) {
        connector.awaitAsserted("the partitions to agree", () -> {
            Map<String, Message> latest = new HashMap<>();
            shop.messages(topic).forEach(message -> latest.put(message.partition() + message.key(), message));
            List<Message> live =
                    latest.values().stream().filter(last -> !last.isTombstone()).toList();
            assertThat(shop.liveIds(topic).stream().distinct())
                    .containsExactlyElementsOf(IntStream.range(IDS.length - rows, IDS.length)
                            .boxed()
                            .toList());
            assertThat(live)
                    .extracting(
                            last -> last.json().path("after").path("version").asText())
                    .containsOnly(String.valueOf(version));
            assertThat(latest.values().stream().filter(Message::isTombstone).map(Message::key))
                    .noneMatch(key -> live.stream().anyMatch(last -> last.key().equals(key)));
        });
    }
}
