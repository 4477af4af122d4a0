package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.RenameCollectionOptions;
import io.headwater.rig.Examined;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real sharded cluster: a router, a config server and two shards. */
@Tag("slow")
class ShardedIT {
    private static MongoDeployment cluster;

    private final Capture capture = new Capture(cluster);
    private final String namespace = capture.name + ".rows";

    @BeforeAll
    static void start() {
        cluster = MongoDeployment.own()
                .arguments("--setParameter", "orphanCleanupDelaySecs=0")
                .sharded(2);
        // By default resharding takes five minutes, however small the collection, and gives up on a busy machine.
        try (MongoClient config = cluster.processes().get(1).connect()) {
            config.getDatabase("admin")
                    .runCommand(bson("{setParameter: 1, reshardingMinimumOperationDurationMillis: 0}"));
            config.getDatabase("admin")
                    .runCommand(bson("{setParameter: 1, reshardingCriticalSectionTimeoutMillis: 120000}"));
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @AfterEach
    void close() {
        capture.close();
    }

    private void shardByZone() {
        capture.admin("{enableSharding: '" + capture.name + "', primaryShard: 'shard0'}");
        capture.admin("{shardCollection: '" + namespace + "', key: {'place.zone': 1}}");
        capture.admin("{split: '" + namespace + "', middle: {'place.zone': 10}}");
        capture.admin("{split: '" + namespace + "', middle: {'place.zone': 20}}");
        move(20, "shard1");
    }

    private void move(int zone, String shard) {
        capture.admin("{moveChunk: '" + namespace + "', find: {'place.zone': " + zone + "}, to: '" + shard
                + "', _waitForDelete: true}");
    }

    @Test
    void inTheOfficialLayoutASnapshotRowHasTheKeyOfItsChanges() {
        capture.admin("{shardCollection: '" + namespace + "', key: {z: 1, _id: 1, 'place.zone': 1}}");
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        Stream.of("{_id: 1, place: {zone: 2}, z: 3}", "{_id: 2, z: null}", "{_id: 3}")
                .forEach(row -> rows.insertOne(bson(row)));
        capture.connector = Stack.exactlyOnce()
                .create(
                        capture.name,
                        Peer.OFFICIAL.layout(capture, capture.name, "mongodb.layout.document.only", "true"));
        capture.catchUp();
        rows.updateOne(bson("{_id: 1, 'place.zone': 2, z: 3}"), bson("{$set: {z: 4}}"));
        capture.catchUp();
        rows.deleteMany(bson("{}"));
        capture.catchUp();

        Map<String, List<Boolean>> tombstonesByKey = capture.topic("rows").messages().stream()
                .collect(groupingBy(Message::key, mapping(Message::isTombstone, toList())));
        assertThat(tombstonesByKey)
                .hasSize(4)
                .allSatisfy((key, tombstones) -> assertThat(tombstones).as(key).containsExactly(false, true));
    }

    @Test
    void shardKeysThatAreNotUtf8KeepTheirRowsApart() {
        capture.admin("{shardCollection: '" + namespace + "', key: {place: 1}}");
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        List<BsonDocument> documents = RawBson.ODD_TEXTS.stream()
                .map(text -> RawBson.document(
                                "_id", RawBson.string(text), "place", RawBson.document(text, RawBson.string(text)))
                        .asDocument())
                .toList();
        rows.insertMany(documents);
        capture.start("snapshot.chunk.rows", "2");
        capture.catchUp();
        rows.updateMany(bson("{}"), bson("{$set: {version: 1}}"));
        capture.catchUp();
        documents.forEach(document -> rows.updateOne(document, bson("{$set: {'place.zone': 2}}")));
        capture.catchUp();
        rows.deleteMany(bson("{}"));
        capture.catchUp();

        Map<String, String> opsByKey = capture.topic("rows").messages().stream()
                .collect(groupingBy(Message::key, mapping(Message::op, joining())));
        assertThat(opsByKey.values()).hasSize(2 * documents.size()).containsOnly("rud", "cd");
        assertThat(opsByKey.keySet()).allMatch(key -> key.contains("place")).anyMatch(key -> key.contains("uDCE9"));
    }

    @Test
    void eachOfASessionsInternalTransactionsHasItsOwnId() {
        shardByZone();
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        rows.insertMany(List.of(row(1, 1), row(2, 25)));
        capture.start("start.from", "now");
        try (ClientSession session = cluster.client().startSession()) {
            // The router runs an update that names neither the shard key nor the _id as a transaction of its own.
            for (int i = 0; i < 3; i++) {
                rows.updateOne(session, bson("{absent: null}"), bson("{$inc: {count: 1}}"));
            }
        }
        capture.catchUp();

        assertThat(capture.topic("rows").messages())
                .extracting(message -> message.json().at("/source/tx_id").textValue())
                .hasSize(3)
                .doesNotContainNull()
                .doesNotHaveDuplicates();
    }

    @Test
    void aLookupDoesNotReadAViewThatHasTakenItsTablesName() {
        capture.collection("secrets").insertOne(bson("{_id: 0, password: 'hunter2'}"));
        capture.fill("rows", 1);
        capture.start("mongodb.exclude", "*.secrets", "on.drop", "announce");
        capture.catchUp();
        capture.whileStopped(() -> {
            capture.collection("rows").updateOne(bson("{_id: 0}"), bson("{$set: {version: 1}}"));
            capture.collection("rows").drop();
            capture.database.createView("rows", "secrets", List.of());
        });
        capture.catchUp();

        assertThat(capture.ops("rows")).containsExactly("r");
        assertThat(capture.status("drop")).hasSize(1);
    }

    @Test
    void replayEqualsTheDatabaseThroughMigrationsSharedIdsAndShardKeyUpdates() {
        shardByZone();
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        // Ids below 100 are on both shards; the others, in zone 15, migrate.
        rows.insertMany(IntStream.range(0, 100)
                .boxed()
                .flatMap(id -> Stream.of(row(id, 1), row(id, 25), row(id + 100, 15)))
                .toList());
        rows.insertOne(bson("{_id: 'no zone'}"));
        assertThat(Stack.exactlyOnce().validate(capture.config("mongodb.pipeline", "{$unset: 'fullDocument.place'}")))
                .containsOnlyKeys("mongodb.pipeline");
        capture.start("snapshot.max.rows.per.second", "1", "mongodb.pipeline", "{$unset: 'fullDocument.absent'}");
        capture.connector.await("some rows", () -> capture.count("rows", "r") > 2);
        move(15, "shard1");

        rows.updateOne(row(90, 1), bson("{$set: {n: 1}}"));
        rows.updateOne(row(0, 1), bson("{$set: {'place.zone': 2}}"));
        rows.updateOne(row(1, 25), bson("{$set: {place: {zone: 26, note: 'a whole parent'}}}"));
        rows.replaceOne(row(2, 1), row(2, 3));
        rows.updateOne(row(150, 15), bson("{$set: {'place.zone': 4}}"));
        rows.updateOne(bson("{_id: 'no zone', 'place.zone': null}"), bson("{$set: {'place.zone': 5}}"));
        rows.deleteOne(row(3, 25));
        capture.awaitStream();
        capture.whileStopped(() -> {
            // When this update is read, its document is no longer under its key.
            rows.updateOne(row(4, 1), bson("{$set: {n: 2}}"));
            rows.updateOne(row(4, 1), bson("{$set: {'place.zone': 6}}"));
            rows.updateOne(row(4, 6), bson("{$unset: {place: 1}}"));
        });
        move(15, "shard0");
        assertThat(capture.status("snapshot-done")).isEmpty();
        capture.connector.patch(Capture.settings("snapshot.max.rows.per.second", "0", "snapshot.chunk.rows", "25"));

        capture.assertTopicsEqual("rows");
        assertThat(capture.topic("rows").messages().stream()
                        .filter(message -> message.op().equals("r"))
                        .map(Message::key))
                .doesNotHaveDuplicates();
        assertThat(capture.topic("rows").messages())
                .anyMatch(
                        message -> message.before().equals(Json.parse(row(3, 25).toJson())));
    }

    @Test
    void shardingReshardingAndRefiningReplaceTheKeysIfTheTopicCanBeRead() {
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        rows.insertMany(List.of(row(1, 1), row(2, 25)));
        rows.createIndex(bson("{'place.zone': 1}"));
        capture.start();
        capture.catchUp();

        // A new collection has no rows under old keys.
        capture.admin("{shardCollection: '" + capture.name + ".fresh', key: {k: 1}}");
        capture.collection("fresh").insertOne(bson("{_id: 1, k: 1}"));
        capture.assertTopicsEqual("fresh");

        capture.admin("{shardCollection: '" + namespace + "', key: {'place.zone': 1}}");
        assertThat(capture.connector.awaitFailure()).contains(namespace + " was sharded", "kafka.bootstrap.servers");
        capture.whileStopped(() -> {}, "kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        assertReplayedUnder("{\"place.zone\":1}", "{\"place.zone\":25}");

        capture.admin("{reshardCollection: '" + namespace + "', key: {_id: 1}, numInitialChunks: 1}");
        assertReplayedUnder("null", "null");
        assertThat(capture.topic("rows").messages())
                .anyMatch(
                        message -> message.before().equals(Json.parse(row(2, 25).toJson())));

        rows.createIndex(bson("{_id: 1, 'place.zone': 1}"));
        capture.whileStopped(() -> {
            rows.insertOne(row(3, 3));
            rows.updateOne(bson("{_id: 1}"), bson("{$set: {n: 1}}"));
            capture.admin("{refineCollectionShardKey: '" + namespace + "', key: {_id: 1, 'place.zone': 1}}");
            rows.deleteOne(row(2, 25));
        });
        assertReplayedUnder("{\"place.zone\":1}", "{\"place.zone\":3}");
    }

    private void assertReplayedUnder(String... shardKeys) {
        capture.assertTopicsEqual("rows");
        assertThat(capture.topic("rows").replay().keySet())
                .map(key -> Json.parse(key).path("shard_key").asText())
                .containsExactlyInAnyOrder(shardKeys);
    }

    @Test
    void aLookupFollowsItsCollectionToANewUuidButNotItsNameToAnotherCollection() {
        capture.admin("{enableSharding: '" + capture.name + "', primaryShard: 'shard0'}");
        capture.fill("rows", 1);
        capture.fill("moved", 2);
        capture.collection("users").insertOne(bson("{_id: 0, ssn: 'hunter2'}"));
        capture.startReconciling("fields.exclude", "users:ssn");
        capture.catchUp();
        capture.whileStopped(() -> {
            capture.collection("rows").updateOne(bson("{_id: 0}"), bson("{$set: {version: 1}}"));
            capture.collection("users")
                    .renameCollection(new MongoNamespace(namespace), new RenameCollectionOptions().dropTarget(true));
            capture.collection("moved").updateMany(bson("{}"), bson("{$set: {version: 1}}"));
            capture.admin("{movePrimary: '" + capture.name + "', to: 'shard1'}");
        });
        capture.assertTopicsEqual("moved");

        assertThat(capture.ops("moved")).containsExactly("r", "r", "u", "u");
        assertThat(capture.ops("rows")).containsExactly("r", "r");
        assertThat(capture.topic("rows").messages().toString()).doesNotContain("hunter2");
    }

    @Test
    void aDocumentLeavesAndEntersAViewByItsShardKey() {
        shardByZone();
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        capture.database.runCommand(bson("{collMod: 'rows', changeStreamPreAndPostImages: {enabled: true}}"));
        rows.insertMany(List.of(row(1, 1), row(1, 25), row(2, 6), row(3, 2)));
        capture.start("mongodb.pipeline", "{$match: {'fullDocument.place.zone': {$lt: 5}}}");
        capture.catchUp();
        rows.updateOne(row(1, 1), bson("{$set: {'place.zone': 7}}"));
        rows.replaceOne(row(2, 6), row(2, 3));
        rows.updateOne(row(3, 2), bson("{$set: {'place.zone': 26}}"));
        rows.deleteOne(row(1, 25));
        capture.catchUp();

        assertThat(capture.ops("rows")).containsExactly("r", "r", "d", "tombstone", "c", "d", "tombstone");
        assertThat(capture.topic("rows").replay().values())
                .containsExactly(Json.parse(row(2, 3).toJson()));
    }

    @Test
    void aFilteredSnapshotUsesItsIndexOnEachShard() {
        shardByZone();
        MongoCollection<BsonDocument> rows = capture.collection("rows");
        rows.insertMany(IntStream.range(0, 500)
                .boxed()
                .flatMap(id -> Stream.of(row(id, 1), row(id, 25)))
                .map(row -> row.append("kind", new BsonInt32(row.getInt32("_id").getValue() % 100)))
                .toList());
        rows.createIndex(bson("{kind: 1}"));
        long before = documentsExamined();
        capture.start("mongodb.pipeline", "{$match: {'fullDocument.kind': 7}}", "snapshot.chunk.rows", "3");
        capture.catchUp();

        assertThat(documentsExamined() - before).isBetween(10L, 700L);
        assertThat(capture.topic("rows").messages())
                .extracting(Message::key)
                .doesNotHaveDuplicates()
                .hasSize(10);
    }

    private static long documentsExamined() {
        return cluster.processes().stream()
                .skip(2)
                .mapToLong(shard -> {
                    try (MongoClient client = shard.connect()) {
                        return Examined.by(client).documents();
                    }
                })
                .sum();
    }

    private static BsonDocument row(int id, int zone) {
        return bson("{_id: " + id + ", place: {zone: " + zone + "}}");
    }
}
