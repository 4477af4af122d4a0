package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.audit.AuditProcess;
import io.headwater.record.Shapes;
import io.headwater.rig.Json;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Backlogs of costly shapes, from a real MongoDB through a real worker of 256 MB, which ends if it runs out. */
class MemoryIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static Worker worker;

    private final Shapes shapes = new Shapes(new Random(SEED));

    @BeforeAll
    static void startWorker() {
        worker = Worker.on(Stack.broker()).heap("256m").start();
    }

    @BeforeEach
    void reviveWorker() {
        if (!worker.program().isAlive()) {
            startWorker();
        }
    }

    @AfterAll
    static void stopWorker() {
        worker.close();
    }

    @Test
    void sparseListsLongNamesAndALongIdArriveUnderDefaultSettings() throws Exception {
        try (Backlog backlog = new Backlog(worker)) {
            backlog.insert("names", List.of(Json.parse("{}"), Shapes.cyrillicNames()));
            backlog.insert("ids", List.of(Json.parse("{\"_id\":\"" + "i".repeat(180_000) + "\"}")));
            backlog.drain();
            backlog.insert("names", List.of(Json.parse("{\"later\":1}")));
            backlog.insert("sparse", 3000, () -> shapes.oneKeyItems(100));
            backlog.insert("item", 1, () -> shapes.oneKeyItems(300));
            backlog.insert("mixed", 100, shapes.table(Shapes.Kind.MIXED));
            backlog.drain();
        }
    }

    @Test
    @Tag("slow")
    void lookupsOfLargeDocumentsAreNotAllHeld() throws Exception {
        try (Backlog backlog = new Backlog(worker, "start.from", "now")) {
            JsonNode large = Json.parse("{\"text\":\"" + "x".repeat(200_000) + "\"}");
            backlog.insert("large", 2000, large::deepCopy);
            backlog.skip();
            backlog.updateAll("large");
            backlog.drain();
        }
    }

    /** The schemas are those that 0.2.1 infers from these rows. */
    @Test
    @Tag("slow")
    void rowsArriveUnderTheSchemasThatAnEarlierReleaseStored() throws Exception {
        try (Backlog backlog = new Backlog(worker)) {
            List<String> names = new ArrayList<>();
            Shapes.cyrillicNames().fieldNames().forEachRemaining(names::add);
            backlog.drain();
            backlog.storeSchemas(Map.of(
                    "sparse",
                    IntStream.range(0, 300)
                            .mapToObj(i -> ",[1,\"name" + i + "\",\"int64\"]")
                            .collect(Collectors.joining(
                                    "", "[[-1,\"_id\",\"int64\"],[-1,\"items\",\"list(object)\"]", "]")),
                    "names",
                    names.stream()
                            .map(name -> ",[-1,\"" + name + "\",\"int64\"]")
                            .collect(Collectors.joining("", "[[-1,\"_id\",\"int64\"]", "]"))));
            backlog.insert("sparse", 1, () -> shapes.oneKeyItems(300));
            backlog.insert("sparse", 600, () -> shapes.oneKeyItems(100));
            backlog.insert("names", List.of(Json.parse("{}"), Shapes.cyrillicNames(), Json.parse("{\"later\":1}")));
            backlog.drain();
        }
    }

    /** Rows of a snapshot, inserts and looked-up updates, each of about as many bytes as the queue takes. */
    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void heapFollowsTheQueueAndNotTheShape(Shapes.Kind kind) throws Exception {
        Supplier<ObjectNode> documents =
                new Shapes(new Random(SEED * 7919 + kind.name().hashCode())).table(kind);
        long sampled = IntStream.range(0, 20)
                .map(i -> documents.get().toString().length())
                .sum();
        int rows = (int) Math.min(5000, 12_000_000L * 20 / sampled);
        try (Backlog backlog = new Backlog(worker)) {
            backlog.insert("rows", rows, documents);
            backlog.drain();
            backlog.updateAll("rows");
            backlog.insert("rows", rows, documents);
            backlog.drain();
        }
    }

    /** Each is near the largest that MongoDB holds, and would take many times that as Structs or as JSON. */
    @Test
    @Tag("slow")
    void documentsThatNoRecordCouldHoldAreNotBuilt() {
        try (Capture capture = new Capture()) {
            List<String> documents = List.of(
                    "{list: [" + "{a: 1},".repeat(700_000) + "{}]}", "{text: '" + "\\u0001".repeat(15_000_000) + "'}");
            documents.forEach(document -> capture.collection("huge").insertOne(Capture.bson(document)));
            capture.connector = worker.create(capture.name, Backlog.typed(capture, "on.oversize", "reference"));
            capture.connector.await("two references", () -> capture.count("huge", "r") == 2);
            capture.collection("huge").updateMany(Capture.bson("{}"), Capture.bson("{$set: {n: 1}}"));
            capture.connector.await("two more", () -> capture.count("huge", "u") == 2);
            assertThat(capture.topic("huge").messages())
                    .allMatch(message -> message.json().hasNonNull("oversize"));
        }
    }

    @Test
    @Tag("slow")
    void theAuditAgreesWithRowsThatALaterSchemaWouldWriteOtherwise() {
        String types =
                "id: ObjectId('65f0a1b2c3d4e5f600000001'), at: ISODate('2026-01-31T09:30:00Z'), old: {$date: -5},"
                        + " d: NumberDecimal('1.50'), u: UUID('0f8fad5b-d9cb-469f-a165-70867728950e'), b: BinData(0, 'AQI='),"
                        + " r: /a/i, t: Timestamp(1, 2), 'a b': 0.5";
        IntFunction<String> wide = keys ->
                IntStream.range(0, keys).mapToObj(i -> "name" + i + ": 1").collect(Collectors.joining(","));
        try (Capture capture = new Capture()) {
            Map<String, String> config = Backlog.typed(capture);
            capture.connector = worker.create(capture.name, config);
            for (String row : List.of(
                    "list: [{" + types + "}" + ", {n: 1}".repeat(100) + "]",
                    wide.apply(400),
                    types,
                    wide.apply(400) + "," + types + ", list: [{" + wide.apply(300) + "}]")) {
                int sent = capture.ops("rows").size();
                capture.collection("rows").insertOne(Capture.bson("{" + row + "}"));
                capture.connector.await("the row", () -> capture.ops("rows").size() > sent);
            }
            assertThat(capture.topic("rows")
                            .messages()
                            .get(2)
                            .after()
                            .get("_rest")
                            .asText())
                    .contains("$oid");
            capture.connector.stop();
            assertThat(AuditProcess.run(Stack.broker(), config, "--wait", "1ms").outcome())
                    .startsWith("4 equal, 0 missing, 0 extra, 0 differing");
        }
    }

    /** This worker's converter embeds no schema, and a task cannot see that. */
    @Test
    @Tag("slow")
    void aRecordThatIsLeftToTheProducerArrivesOrStopsTheTaskInFrontOfIt() {
        try (Capture capture = new Capture()) {
            capture.connector = worker.create(
                    capture.name, Backlog.typed(capture, "topic.creation.default.max.message.bytes", "3000000"));
            capture.collection("rows").insertOne(Capture.bson("{_id: 1, text: '" + "x".repeat((1 << 20) - 700) + "'}"));
            capture.connector.await(
                    "the record that fits", () -> capture.ops("rows").size() == 1);
            capture.collection("rows")
                    .insertMany(List.of(
                            Capture.bson("{_id: 2, text: '" + "\\n".repeat(600_000) + "'}"), Capture.bson("{_id: 3}")));
            assertThat(capture.connector.awaitFailure()).contains("max.request.size");
            capture.whileStopped(() -> {}, "producer.override.max.request.size", "2000000");
            Wait.forThis("all three rows")
                    .until(() -> capture.topic("rows").replay().size() == 3);
        }
    }
}
