package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

    @AfterEach
    void close() {
        shop.close();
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
