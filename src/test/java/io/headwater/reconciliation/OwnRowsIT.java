package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Reconciliation deletes only what the connector wrote, and only when it has seen that the database lacks it. */
class OwnRowsIT {
    private final Shop shop = new Shop();
    private final Worker worker = Stack.exactlyOnce();

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void anotherConnectorsRowsStayThoughTheyNameTheSameTableAndPrefix() {
        shareTopicWith();
    }

    @Test
    @Tag("slow")
    void soDoThoseOfAnotherPrefixWithoutTheHeader() {
        shareTopicWith(Shop.join(ReleasedTopicsIT.NO_ROW_HEADER, "topic.prefix=" + shop.name + "-other"));
    }

    private void shareTopicWith(String... settings) {
        String template = "topic.template=" + shop.name + ".${database}.${table}";
        String topic = shop.topic("rows");
        shop.insert("rows", 1, 2);
        Connector other = shop.startAs(shop.name + "-other", worker, Shop.join(List.of(settings), template));
        shop.awaitLive(other, topic, 1, 2);
        other.stop();
        shop.delete("rows", 1, 2);
        shop.insert("rows", 3, 4);

        Connector connector = shop.start(worker, template);
        shop.awaitLive(connector, topic, 1, 2, 3, 4);
        Shop.awaitIdle(connector);
        shop.assertNothingDeleted(topic);
        shop.table("rows").drop();
        shop.awaitLive(connector, topic, 1, 2);
        Shop.awaitIdle(connector);
        assertThat(shop.liveIds(topic)).containsExactly(1, 2);
        assertThat(shop.status("reconcile-done").toString())
                .contains("2 stale rows deleted", "Other writers' records were left alone: 2.");
    }

    @Test
    void onAMergedTopicEachTableLosesOnlyItsOwnRows() {
        String topic = shop.name + ".all";
        shop.insert("one", 1, 2, 3);
        shop.insert("two", 1, 2, 4);
        Connector connector = shop.start(worker, "topic.template=${prefix}.all", "topic.creation.default.partitions=3");
        shop.awaitLive(connector, topic, 1, 1, 2, 2, 3, 4);
        shop.deleteUnseen(connector, "two", 2);
        shop.awaitLive(connector, topic, 1, 1, 2, 3, 4);
        shop.table("one").drop();
        shop.awaitLive(connector, topic, 1, 4);
        Shop.awaitIdle(connector);
        assertThat(shop.messages(topic).stream().filter(Message::isTombstone))
                .extracting(tombstone -> tombstone.keyJson().path("_table").asText() + " "
                        + tombstone.keyJson().path("id").asText())
                .containsExactlyInAnyOrder("two id-2", "one id-1", "one id-2", "one id-3");
    }

    @Test
    void aScanThatFailsPartwayDeletesNothing() {
        String topic = shop.topic("rows");
        int[] ids = IntStream.range(0, 30).toArray();
        shop.insert("rows", ids);
        Connector connector = shop.start(
                worker,
                "mongodb.uri=" + MongoDeployment.shared().uri() + "&appName=" + shop.name,
                "snapshot.chunk.rows=5",
                "snapshot.threads=1",
                "retry.timeout=1s");
        shop.awaitLive(connector, topic, ids);
        Shop.awaitIdle(connector);
        for (Map<String, String> scan :
                List.of(Map.of("snapshot.again", "rows:1"), Map.of("reconcile.interval", "1s"))) {
            connector.stop();
            failFinds("{skip: 2}");
            try {
                connector.patch(scan);
                connector.resume();
                connector.awaitFailure();
                shop.assertNothingDeleted(topic);
            } finally {
                failFinds("'off'");
            }
            int done = shop.status("reconcile-done").size();
            Shop.revive(connector, Map.of());
            connector.await(
                    "the scan's end", () -> shop.status("reconcile-done").size() > done);
            shop.assertNothingDeleted(topic);
        }
    }

    @Test
    @Tag("slow")
    void aUserWhoMayNoLongerSeeATableDeletesNothing() {
        try (MongoDeployment secured = MongoDeployment.own().secured().replicaSet(1);
                Shop guarded = new Shop(secured, Stack.broker())) {
            String topic = guarded.topic("rows");
            String role = "roles: [{role: 'read', db: '" + guarded.name + "'}]}";
            guarded.insert("rows", 1, 2, 3);
            admin(secured, "{createUser: 'reader', pwd: 'hunter2', " + role);
            Connector connector = guarded.start(
                    worker,
                    "mongodb.uri=mongodb://reader:hunter2@127.0.0.1:" + secured.port() + "/?replicaSet=rs&tls=true",
                    "reconcile.interval=1s");
            guarded.awaitLive(connector, topic, 1, 2, 3);
            connector.await(
                    "a comparison", () -> guarded.status("reconcile-done").size() > 1);

            admin(secured, "{revokeRolesFromUser: 'reader', " + role);
            assertThat(connector.awaitFailure()).doesNotContain("hunter2");
            // A task that starts now is shown no collection at all, which must not pass for a drop.
            Shop.revive(connector, Map.of());
            connector.awaitFailure();
            guarded.assertNothingDeleted(topic);

            admin(secured, "{grantRolesToUser: 'reader', " + role);
            int done = guarded.status("reconcile-done").size();
            Shop.revive(connector, Map.of());
            connector.await(
                    "a comparison", () -> guarded.status("reconcile-done").size() > done);
            guarded.assertNothingDeleted(topic);
        }
    }

    private void failFinds(String mode) {
        admin(
                MongoDeployment.shared(),
                "{configureFailPoint: 'failCommand', mode: " + mode + ", data: {appName: '" + shop.name
                        + "', failCommands: ['find'], errorCode: 8}}");
    }

    private static void admin(MongoDeployment mongo, String command) {
        mongo.client().getDatabase("admin").runCommand(Document.parse(command));
    }
}
