package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Plugins;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stale rows are deleted behind transforms and header converters, or the task says why they cannot be. */
@Tag("slow")
class TransformedTopicsIT {
    private final Shop shop = new Shop();
    private final Worker worker = Stack.atLeastOnce();
    private Worker ownWorker;

    @AfterEach
    void close() {
        shop.close();
        if (ownWorker != null) {
            ownWorker.close();
        }
    }

    @Test
    void behindARouterAlsoWhenADropIsTheFirstEventAfterARestart() {
        shop.insert("one", 1, 2);
        shop.insert("two", 3, 4);
        Connector connector = shop.start(
                worker,
                "transforms=route",
                "transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.route.regex=(.*)",
                "transforms.route.replacement=routed.$1");
        shop.awaitLive(connector, "routed." + shop.topic("one"), 1, 2);
        shop.awaitLive(connector, "routed." + shop.topic("two"), 3, 4);
        Shop.awaitIdle(connector);
        connector.stop();
        shop.table("one").drop();
        connector.resume();
        shop.awaitLive(connector, "routed." + shop.topic("one"));
        shop.deleteUnseen(connector, "two", 3);
        shop.awaitLive(connector, "routed." + shop.topic("two"), 4);
    }

    /** The connector works out where a RegexRouter sends a topic. Behind any other router it has to search. */
    @ParameterizedTest
    @ValueSource(
            strings = {"org.apache.kafka.connect.transforms.RegexRouter", "io.debezium.transforms.ByLogicalTableRouter"
            })
    void behindARouterAlsoWhenNoFeedSeesTheDrop(String router) {
        dropUnseenBehind(worker, router);
    }

    @Test
    void behindAnUnknownTransformThatRoutes() {
        dropUnseenBehind(workerWithTenant(), Tenant.class.getName());
    }

    /** Neither a copy of a topic, nor a table whose rows it drops, is taken for a sign that it routes. */
    @Test
    void anUnknownTransformThatKeepsTopicsStopsNothing() {
        String copy = "copy." + shop.topic("dropped");
        shop.insert("dropped", 1);
        shop.insert("kept", 2);
        shop.insert("noise", 3);
        Connector connector =
                shop.start(workerWithTenant(), "transforms=own", "transforms.own.type=" + Tenant.class.getName());
        shop.awaitLive(connector, shop.topic("dropped"), 1);
        Shop.awaitIdle(connector);
        connector.stop();
        Stack.broker()
                .repeat(shop.messages(shop.topic("dropped")).stream()
                        .map(row -> new Message(copy, 0, 0, 0, row.key(), row.value(), row.headers()))
                        .toList());
        shop.table("dropped").drop();
        connector.resetOffsets();
        connector.resume();
        shop.awaitLive(connector, shop.topic("dropped"));
        Shop.awaitIdle(connector);
        shop.assertNothingDeleted(copy);

        Shop.revive(connector, Map.of("kafka.bootstrap.servers", ""));
        shop.insert("kept", 4);
        shop.awaitLive(connector, shop.topic("kept"), 2, 4);
    }

    private Worker workerWithTenant() {
        ownWorker = Worker.on(Stack.broker())
                .plugin(Plugins.of(Transformation.class, Tenant.class))
                .start();
        return ownWorker;
    }

    private void dropUnseenBehind(Worker worker, String router) {
        String routed = "routed." + shop.name + "." + shop.name + ".";
        shop.insert("kept", 1);
        shop.insert("excluded", 2);
        shop.insert("dropped", 3);
        shop.insert("emptied", 4);
        Connector connector = shop.start(
                worker,
                "transforms=route",
                "transforms.route.type=" + router,
                "transforms.route.regex=(.*)",
                "transforms.route.replacement=routed.$1",
                "transforms.route.prefix=routed.",
                "transforms.route.topic.regex=(.*)",
                "transforms.route.topic.replacement=routed.$1",
                "transforms.route.key.enforce.uniqueness=false");
        shop.awaitLive(connector, routed + "excluded", 2);
        shop.awaitLive(connector, routed + "dropped", 3);
        shop.awaitLive(connector, routed + "emptied", 4);
        Shop.awaitIdle(connector);

        Shop.revive(connector, Map.of("mongodb.exclude", "*.excluded"));
        shop.table("excluded").drop();
        shop.insert("kept", 5);
        shop.awaitLive(connector, routed + "kept", 1, 5);
        Shop.revive(connector, Map.of("mongodb.exclude", "*.other"));
        shop.awaitLive(connector, routed + "excluded");

        connector.stop();
        shop.table("dropped").drop();
        shop.delete("emptied", 4);
        connector.resetOffsets();
        connector.resume();
        shop.awaitLive(connector, routed + "dropped");
        shop.awaitLive(connector, routed + "emptied");
        Shop.awaitIdle(connector);
        shop.assertNothingDeleted(routed + "kept");
    }

    @Test
    void behindTransformsThatUnwrapValuesAndKeys() {
        sweepAndDrop(Shop.join(
                unwrap(),
                "transforms=unwrap,key",
                "transforms.key.type=org.apache.kafka.connect.transforms.ExtractField$Key",
                "transforms.key.field=id",
                "transforms.key.predicate=status",
                "transforms.key.negate=true"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"json.JsonConverter", "storage.StringConverter"})
    void theHeaderSurvivesOtherHeaderConverters(String converter) {
        // Behind the transform, nothing but the header shows whose a record is.
        sweepAndDrop(Shop.join(unwrap(), "header.converter=org.apache.kafka.connect." + converter));
    }

    @Test
    void aTransformThatDropsDeletesStopsTheTask() {
        shop.insert("rows", 1);
        Connector connector =
                shop.start(worker, Shop.join(unwrap(), "transforms.unwrap.delete.tombstone.handling.mode=drop"));
        shop.awaitLive(connector, shop.topic("rows"), 1);
        Shop.awaitIdle(connector);
        shop.table("rows").drop();
        assertThat(connector.awaitFailure()).contains("Deletes did not remove 1 stale rows", "on.stale.rows=keep");
    }

    @Test
    void unwrappedRowsWithoutTheHeaderStopTheTask() {
        shop.insert("rows", 1);
        List<String> settings = new ArrayList<>(ReleasedTopicsIT.NO_ROW_HEADER);
        settings.addAll(unwrap());
        Connector connector = shop.start(worker, Shop.join(settings, "transforms=unwrap,header"));
        shop.awaitLive(connector, shop.topic("rows"), 1);
        Shop.awaitIdle(connector);
        connector.stop();
        connector.update(shop.config(Shop.join(unwrap())));
        connector.resume();
        shop.table("rows").drop();
        assertThat(connector.awaitFailure()).contains("has no headwater.row header", "on.stale.rows=keep");
        shop.assertNothingDeleted(shop.topic("rows"));
    }

    @Test
    void soDoThoseOfATableThatWasDroppedUnseen() {
        shop.insert("dropped", 1);
        shop.insert("emptied", 2);
        List<String> settings = new ArrayList<>(ReleasedTopicsIT.NO_ROW_HEADER);
        settings.addAll(unwrap());
        Connector connector = shop.start(worker, Shop.join(settings, "transforms=unwrap,header"));
        shop.awaitLive(connector, shop.topic("dropped"), 1);
        shop.awaitLive(connector, shop.topic("emptied"), 2);
        shop.delete("emptied", 2);
        shop.awaitLive(connector, shop.topic("emptied"));
        connector.stop();
        shop.table("dropped").drop();
        shop.table("emptied").drop();
        connector.update(shop.config(Shop.join(unwrap())));
        connector.resetOffsets();
        connector.resume();
        assertThat(connector.awaitFailure()).contains(shop.topic("dropped") + " still has rows", "exclude the table");

        // A dropped table whose topic has no rows left stops nothing.
        shop.insert("new", 3);
        Shop.revive(connector, Map.of("mongodb.exclude", "*.dropped"));
        shop.awaitLive(connector, shop.topic("new"), 3);
        shop.assertNothingDeleted(shop.topic("dropped"));
    }

    @Test
    void aLiveTablesRoutedTopicIsNotTakenForThatOfADroppedOne() {
        String routed = shop.topic("rows_v2");
        shop.insert("rows", 1);
        List<String> settings = new ArrayList<>(unwrap());
        settings.addAll(List.of(
                "transforms=unwrap,route",
                "transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.route.regex=(.*rows)",
                "transforms.route.replacement=$1_v2"));
        writeRowWithoutSource(routed);
        Connector connector = shop.start(worker, Shop.join(settings, "start.from=now"));
        Shop.awaitIdle(connector);
        shop.insert("rows", 2);
        connector.await("the new row", () -> shop.messages(routed).size() == 2);
    }

    @Test
    void anotherWritersTopicStopsNothingBehindTransformsThatKeepTheSource() {
        shop.insert("rows", 1);
        writeRowWithoutSource(shop.topic("rows-enriched"));
        Connector connector = shop.start(
                worker,
                "transforms=tag",
                "transforms.tag.type=org.apache.kafka.connect.transforms.InsertHeader",
                "transforms.tag.header=origin",
                "transforms.tag.value.literal=shop");
        shop.awaitLive(connector, shop.topic("rows"), 1);
        Shop.awaitIdle(connector);
        shop.assertNothingDeleted(shop.topic("rows-enriched"));
    }

    private static void writeRowWithoutSource(String topic) {
        Stack.broker().repeat(List.of(new Message(topic, 0, 0, 0, "{\"id\":7}", "{\"id\":7}", Map.of())));
    }

    @Test
    void aTransformThatRemovesTheHeaderStopsTheTask() {
        shop.insert("rows", 1);
        Connector connector = shop.start(
                worker,
                Shop.join(
                        ReleasedTopicsIT.NO_ROW_HEADER,
                        "kafka.bootstrap.servers=" + Stack.broker().bootstrapServers()));
        assertThat(connector.awaitFailure()).contains("removes the header headwater.row");
        shop.assertNothingDeleted(shop.topic("rows"));
    }

    private void sweepAndDrop(String... settings) {
        String topic = shop.topic("rows");
        shop.insert("rows", 1, 2, 3);
        Connector connector = shop.start(worker, settings);
        shop.awaitLive(connector, topic, 1, 2, 3);
        assertThat(shop.messages(topic)).noneMatch(row -> row.json().has("source"));
        shop.deleteUnseen(connector, "rows", 2);
        shop.awaitLive(connector, topic, 1, 3);
        shop.table("rows").drop();
        shop.awaitLive(connector, topic);
        Shop.awaitIdle(connector);
    }

    private static List<String> unwrap() {
        return List.of(
                "transforms=unwrap",
                "transforms.unwrap.type=io.debezium.transforms.ExtractNewRecordState",
                "transforms.unwrap.predicate=status",
                "transforms.unwrap.negate=true",
                "predicates=status",
                "predicates.status.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
                "predicates.status.pattern=.*[.]status");
    }
}
