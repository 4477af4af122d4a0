package io.headwater;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.model.Table;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.ReconcileState.Request;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.WrittenTables;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceConnector;
import org.junit.jupiter.api.Test;

/** Offsets as releases have stored them. Each must open, whole, in every later release: add samples, and change none. */
class StoredFormatsTest {
    private static final Map<String, Object> MONGODB_1 = Map.of(
            "version", 1L,
            "position",
                    "{\"_data\": \"82695470B2000000022B0429296E1404\", \"filter\": \"5be0a1c3\", \"sent\": {\"stream-1-of-1\": \"82695470B3000000012B0429296E1404\"}}",
            "partial.event", "{\"_data\": \"82695470B2000000032B042C0100296E\"}",
            "partial.sent", 1L,
            "began", 1767139200000L,
            "generation", 1L,
            "scope", "{\"include\": \"shop.*\", \"exclude\": \"\"}",
            "tags", "[\"shop.orders:1\"]",
            "copying",
                    "[{\"database\":\"shop\",\"table\":\"orders\",\"ranges\":[\"{\\\"from\\\": \\\"k\\\", \\\"sent\\\": [\\\"\\\"]}\"],\"done\":7,\"expected\":90}]");

    private static final Map<String, Object> MONGODB_WITHOUT_IMAGES_1 = Map.of(
            "version",
            1L,
            "position",
            "{\"_data\": \"82695470B2000000022B0429296E1404\", \"filter\": \"5be0a1c3-bare\"}",
            "began",
            1767139200000L);

    private static final Map<String, Object> NO_SPLIT_1 =
            Map.of("version", 1L, "position", "none", "began", 1767139200000L);

    private static final Map<String, Object> KNOWN_SPLITS_1 = Map.of(
            "version", 1L, "position", "none", "began", 1767139200000L, "successors", "{\"shop/items\":\"none\"}");

    private static final String WAITING_1 =
            "eJyLrlZKSSxJTEosTlWyUirOyC9Q0lHKS8wF8ZITi0qKlWp1UJQkF+UiVCTqJSnVxgIACUEV6w==";

    private static final Map<String, Object> COSMOS_1 = Map.of(
            "version", 1L,
            "position", "rid=q8pXAJ3xLk0= feed=latest range=-7F80:lsn=412 range=7F80-FF:lsn=97:then=pear%2Ffruit*1",
            "began", 1767139200000L,
            "scope", "",
            "successors", "{\"shop/items#-7F80\":\"rid=q8pXAJ3xLk0= feed=latest range=-7F80:lsn=412\"}");

    private static final Map<String, Object> NEO4J_1 = Map.of(
            "version",
            1L,
            "position",
            "AQIDBAUGBwgJCgsMDQ4PEBEAAAAAAAAAFgAAAAAAAAAA",
            "began",
            1767139200000L,
            "scope",
            "nodes");

    private static final Map<String, Object> COSMOS_WITH_TIME_1 = Map.of(
            "version", 1L,
            "position", "rid=q8pXAJ3xLk0= feed=latest range=-7F80:lsn=412:ts=1767139200 range=7F80-FF:lsn=97",
            "began", 1767139200000L,
            "compared", 1767139260000L,
            "written", "01b51038*");

    private static final Map<String, Object> RENAMED_1 = Map.of(
            "version", 1L,
            "position", "{\"_data\": \"82695470B2000000022B0429296E1404\", \"filter\": \"5be0a1c3\"}",
            "began", 1767139200000L,
            "renamed",
                    "[{\"table\":{\"database\":\"shop\",\"name\":\"old\"},\"from\":[{\"database\":\"shop\",\"name\":\"orders\"}]}]",
            "globs", "checked",
            "written", "672b1cff");

    private static final String RECONCILING_1 =
            "eJyLrlYqSUzKSVWyqlZKSQQyE4uBbKXijPwCJR2lvMRcEC85saikWKlWRyk3tSQjPwUo4uzj6hgEVJCbWJStZGVeq0OMMflFKalFqOYEh7u6BsDNMTI0MTexMDYzMcNlYHJRLsK8RL0kVEf5+wY4BrnCjTOojQUA31pFCg==";

    private static final Map<String, Object> SCHEMA_1 = Map.of(
            "version",
            1L,
            "fields",
            "[[-1,\"_id\",\"objectid/text\"],[-1,\"items\",\"list(object)\"],[1,\"price\",\"float64\"],[1,\"price\",\"string\"],[1,null,\"json\"]]");

    private static final Map<String, Object> SCHEMA_WITH_BOUNDED_LIST_1 =
            Map.of("version", 1L, "fields", "[[-1,\"items\",\"list(object)\",\"bounded\"],[0,\"price\",\"float64\"]]");

    @Test
    void aSplitsOffsetOpensWhole() {
        for (Map<String, Object> stored :
                List.of(MONGODB_1, MONGODB_WITHOUT_IMAGES_1, COSMOS_1, NO_SPLIT_1, KNOWN_SPLITS_1, NEO4J_1)) {
            assertThat(OffsetFormat.write(OffsetFormat.read(stored))).isEqualTo(stored);
        }
        assertThat(OffsetFormat.read(Map.of("version", 1L, "position", "p", "waiting", WAITING_1, "waiting.count", 2L))
                        .snapshots()
                        .waiting())
                .containsExactly(new Table("shop", "carts"), new Table("crm", "a.b"));
    }

    @Test
    void whatAnOffsetSaysOfItsTopicsOpensWhole() {
        Table orders = new Table("shop", "orders");
        for (Map<String, Object> stored : List.of(COSMOS_WITH_TIME_1, RENAMED_1)) {
            assertThat(OffsetFormat.write(OffsetFormat.read(stored))).isEqualTo(stored);
        }
        assertAccepted(new CosmosDbSourceConnector(), Map.of("split", "shop/items"), COSMOS_WITH_TIME_1);
        assertAccepted(new MongoDbSourceConnector(), Map.of("split", "stream-1-of-1"), RENAMED_1);
        assertThat(OffsetFormat.read(RENAMED_1).metadata().rules().formerNamesOf(new Table("shop", "old")))
                .containsExactly(orders);
        WrittenTables written = OffsetFormat.read(RENAMED_1).reconciliation().written();
        assertThat(written.contains(orders)).isTrue();
        assertThat(written.mayContain(new Table("shop", "carts"))).isFalse();
        // An offset of 0.2.1 does not say which tables have sent rows.
        assertThat(OffsetFormat.read(NEO4J_1).reconciliation().written().mayContain(orders))
                .isTrue();
        assertThat(OffsetFormat.read(Map.of("version", 1L, "position", "p", "reconciling", RECONCILING_1))
                        .reconciliation()
                        .pending())
                .containsExactly(
                        Map.entry(new Table("shop", "carts"), new Request(Method.CLEAR, 7, 0)),
                        Map.entry(orders, new Request(Method.SWEEP, 2147483646, 0)),
                        Map.entry(new Table("crm", "a.b"), new Request(Method.COMPARE, 0, 0)));
    }

    @Test
    void eachDatabaseKnowsItsPositionsAndSchemas() {
        assertAccepted(new MongoDbSourceConnector(), Map.of("split", "stream-1-of-2"), MONGODB_1);
        assertAccepted(new CosmosDbSourceConnector(), Map.of("split", "shop/items"), COSMOS_1);
        assertAccepted(new MongoDbSourceConnector(), Map.of("split", "stream-1-of-1"), MONGODB_WITHOUT_IMAGES_1);
        assertAccepted(new CosmosDbSourceConnector(), Map.of("split", ""), NO_SPLIT_1);
        assertAccepted(new CosmosDbSourceConnector(), Map.of("split", ""), KNOWN_SPLITS_1);
        assertAccepted(new Neo4jSourceConnector(), Map.of("split", "neo4j"), NEO4J_1);
        assertAccepted(new MongoDbSourceConnector(), Map.of("schema", "mongo.shop.orders"), SCHEMA_1);
        assertAccepted(new MongoDbSourceConnector(), Map.of("schema", "mongo.shop.orders"), SCHEMA_WITH_BOUNDED_LIST_1);
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(() -> OffsetFormat.read(Map.of("version", 2L, "position", "p")))
                .hasMessageContaining("version");
    }

    @Test
    void thousandsOfWaitingTablesStayFarBelowKafkasRecordLimit() {
        Random random = new Random(1);
        List<Table> tables = Stream.generate(
                        () -> new Table("tenants", "orders_" + new UUID(random.nextLong(), random.nextLong())))
                .limit(2000)
                .toList();

        Map<String, Object> offset =
                OffsetFormat.write(OffsetFormat.read(NEO4J_1).with(new SnapshotState(tables, Map.of())));

        assertThat(offset.toString()).hasSizeLessThan(100_000);
        assertThat(OffsetFormat.read(offset).snapshots().waiting()).isEqualTo(tables);
    }

    private static void assertAccepted(SourceConnector connector, Map<String, ?> partition, Map<String, ?> offset) {
        assertThat(connector.alterOffsets(Map.of(), Map.of(partition, offset))).isTrue();
    }
}
